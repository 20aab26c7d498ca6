"""The error of a search that failed once it was under way, and other libraries' errors as one line."""

import re
import textwrap

_LONGEST = 2000  # characters; a server may answer with a whole page
_FRAME = re.compile(r'^ +File ".*", line \d+.*\n(?:    .*\n)*', re.MULTILINE)


class SearchError(RuntimeError):
    """An island raised an error, most often in a user's own algorithm or objective."""


class WorkerLost(RuntimeError):
    """A worker died during a call. The message says how, as a phrase."""


def one_line(message: object) -> str:
    """A message with its lines joined. The cause may be on any of them, so none is dropped."""
    return textwrap.shorten(str(message), _LONGEST, placeholder=" ...")


def last_error(message: str) -> str:
    """A message on one line. If it holds a traceback, only what follows the last frame is kept."""
    return one_line(_FRAME.split(message)[-1])
