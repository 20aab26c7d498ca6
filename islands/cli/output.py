"""The file that --out names. It is written in full or not at all, and never over an input or a run's own file."""

from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from fuzzycore.errors import InputError


def check_destination(out: Path, source: str, *inputs: str | None) -> None:
    """Refuse a file that any run keeps, or that the command or the run `source` was made from."""
    from islands.service.runs.folder import RunFolder

    for path in (out.resolve(), out.parent.resolve() / out.name):
        for folder in path.parents[:2]:
            if (folder / "job.json").is_file() and RunFolder(str(folder)).owns(str(path.relative_to(folder))):
                raise InputError(f"{out} belongs to the run in {folder}. Give --out another name.")
    if not out.is_file():
        return
    for read in (source, *filter(None, inputs), *_files_of_job(source)):
        with suppress(OSError):  # That input is not on this machine.
            if out.samefile(read.removeprefix("file://")):
                raise InputError(f"{out} is an input, and would be lost. Give --out another name.")


def write_file(out: Path, content: str | bytes) -> None:
    """An earlier file stays as it is until the new one is whole."""
    from islands.service.runs.storage import staged

    content = content.encode() if isinstance(content, str) else content
    try:
        if (out.exists() and not out.is_file()) or out.parent in (Path("/dev"), Path("/dev/fd")):
            out.write_bytes(content)  # A pipe, a device or /dev/stdout cannot be replaced.
        else:
            with staged(out.resolve(), content) as partial:
                partial.replace(out.resolve())
    except OSError as error:
        raise OSError(error.errno, error.strerror, str(out)) from None


def _files_of_job(source: str) -> Iterable[str]:
    """The files that a run was made from. Any other source has none."""
    from islands.service.runs.folder import RunFolder
    from islands.service.runs.inputs import named_files

    try:
        job = RunFolder(source).job()
    except InputError:
        return ()
    return named_files(job).values()
