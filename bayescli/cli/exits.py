"""The one place where errors become messages and exit codes."""

import contextlib
import io
import os
import re
import sys
import warnings
from collections.abc import Iterator

from bayescli.cli.stdout import STANDARD_OUTPUT
from bayescli.model import limits, threads
from bayescli.model.errors import InputError, Stopped, UntrustedError, unexpected

BAD_INPUT = 2
NOT_TRUSTED = 3
CLOSED_PIPE = 141  # as a shell reports SIGPIPE


def exit_status(arguments: list[str]) -> int:
    sys.set_int_max_str_digits(4 * limits.EXACT_DIGITS)
    for name in ("stdout", "stderr"):
        stream = getattr(sys, name)
        if stream is None:  # closed by the shell
            setattr(sys, name, io.TextIOWrapper(io.BytesIO(), "utf-8", "backslashreplace"))
        elif isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")
    try:
        with warnings.catch_warnings():
            threads.ignore_arithmetic_warnings()
            return _status(arguments)
    except BrokenPipeError as error:
        with contextlib.suppress(OSError):
            _tell_notes(error)
        _discard_output()
        return CLOSED_PIPE
    except OSError:  # the message itself could not be written
        _discard_output()
        return BAD_INPUT


@contextlib.contextmanager
def already_written(path: str) -> Iterator[None]:
    """Around a summary, whose failure must not be taken for that of the file."""
    try:
        yield
    except OSError as error:
        if not isinstance(error, BrokenPipeError):
            error.add_note(f"{path} was written all the same")
        raise


def _status(arguments: list[str]) -> int:
    try:
        status = _dispatch(arguments)
        sys.stdout.flush()
        return status
    except InputError as error:
        return _report(error, error)
    except Stopped as stop:
        _tell_notes(stop)
        return 128 + stop.signal_number
    except BrokenPipeError:
        raise
    except OSError as error:
        verb = "write" if error.filename == STANDARD_OUTPUT else "read or write"
        cause = f"cannot {verb} {error.filename or 'a standard stream'}: {error.strerror}"
        _report(InputError(cause, None, "check the path, its permissions and the free space"), error)
        _discard_output()
        return BAD_INPUT
    except Exception as error:  # left alone, Python would end with status 1
        return _report(unexpected(error), error)


def _dispatch(arguments: list[str]) -> int:
    # An option never starts with a digit. The space keeps a negative observation from being taken for one.
    no_option = r"-\.?\d" + r"|-(?!q|-\w).*[,:]" * (arguments[:1] == ["calc"])  # nor is -ve:5%,95% one
    arguments = [f" {argument}" if re.match(no_option, argument) else argument for argument in arguments]
    # The commonest call has no option to parse, and loading typer would be a sixth of its time.
    if arguments[:1] == ["run"] and arguments[1:] and not any(argument.startswith("-") for argument in arguments):
        from bayescli.cli.run import run_problem
        from bayescli.data.sources import SourceOptions

        return run_problem(arguments[1], SourceOptions(arguments[2:]))
    from bayescli.cli.app import app

    try:
        app(arguments, prog_name="bayes")
    except SystemExit as ending:
        # Typer makes these two status 1, which is a failed expectation.
        for cause in (ending.__context__, ending.__context__ and ending.__context__.__cause__):
            if isinstance(cause, BrokenPipeError | EOFError):
                raise cause from None
        return int(ending.code or 0)
    return 0


def _report(error: InputError, raised: Exception) -> int:
    from bayescli.cli.talk import tell

    tell(error)
    _tell_notes(raised)
    return NOT_TRUSTED if isinstance(error, UntrustedError) else BAD_INPUT


def _tell_notes(error: BaseException) -> None:
    for note in getattr(error, "__notes__", ()):
        from bayescli.cli.talk import tell

        tell(note)


def _discard_output() -> None:
    """Otherwise Python would try the failed stream again on its way out, and complain."""
    null = os.open(os.devnull, os.O_WRONLY)
    for descriptor in (1, 2):
        os.dup2(null, descriptor)
