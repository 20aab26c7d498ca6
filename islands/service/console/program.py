"""Running a program: log messages go to stderr, and an error that users can mend becomes one line."""

import atexit
import gc
import logging
import os
import sys
from collections.abc import Callable

from fuzzycore.errors import InputError
from islands.errors import SearchError
from islands.service.console.stdout import checked_stdout


class _StderrHandler(logging.Handler):
    """Writes to whatever is stderr now, so that messages appear above a live progress line."""

    def emit(self, record: logging.LogRecord) -> None:
        print(record.getMessage(), file=sys.stderr)


def run_program(program: Callable[[], object]) -> None:
    """Call `program` as the whole work of this process. After an error, the exit status is 1."""
    for package in ("fuzzycore", "islands"):
        logging.getLogger(package).addHandler(_StderrHandler())
        logging.getLogger(package).setLevel(logging.INFO)
    # Nothing here calls BLAS on more than a few numbers, and its idle threads cost start-up time.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    # Imports make hundreds of thousands of objects that never become garbage. Collecting among them, as they
    # are made and again at the exit, would take a quarter of a small fit's time.
    gc.set_threshold(100_000)
    atexit.register(gc.freeze)
    try:
        with checked_stdout():
            program()
    except (InputError, SearchError) as error:
        sys.exit(f"Error: {error}")
    except ModuleNotFoundError as error:
        if error.name != "pygmo":
            raise
        sys.exit(
            "Error: A search needs pygmo. On Windows and macOS, run `conda install -c conda-forge pygmo`."
        )
    except BrokenPipeError:  # The reader, such as `head`, has seen enough.
        sys.exit(1)
    except OSError as error:
        sys.exit(f"Error: {error.filename}: {error.strerror}." if error.filename else f"Error: {error}")
