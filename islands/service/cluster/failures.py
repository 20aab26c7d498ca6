"""Why a job failed, in one line, from what Ray's Jobs API says of it."""

from islands.errors import last_error, one_line

# A shell reports a command that a signal ended with this much more than the signal's number.
_BY_SIGNAL = 128
# The head runs Linux, and this machine may number its signals otherwise.
_SIGNALS = {
    1: "SIGHUP",
    2: "SIGINT",
    4: "SIGILL",
    6: "SIGABRT",
    7: "SIGBUS",
    9: "SIGKILL",
    11: "SIGSEGV",
    15: "SIGTERM",
}


def cause_of_failure(message: str, exit_code: int | None) -> str:
    """`message` is Ray's. If the job's process exited, that is one line and then the end of the job's log."""
    if exit_code is None:
        return last_error(message) or "Ray gave no reason."
    log = message.partition("\n")[2]
    if name := _SIGNALS.get(-exit_code if exit_code < 0 else exit_code - _BY_SIGNAL):
        hint = " Most often the head has run out of memory." * (name == "SIGKILL")
        return f"Its driver was killed by {name}.{hint}"
    _, is_ours, ours = f"\n{log}".rpartition("\nError: ")
    if is_ours:
        return one_line(ours)
    return f"Its driver exited with status {exit_code}. {last_error(log)}".rstrip()
