"""The command line. `main` turns every way of ending into a message and an exit code."""

from __future__ import annotations

import signal
import sys
import threading
import warnings
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager

from truepos._cli.streams import say
from truepos._errors import InputError, UnreachableError, on_command_line, typed_command

DONE, FAILED, BAD_INPUT = 0, 1, 2
_STOPS = [
    getattr(signal, name) for name in ("SIGINT", "SIGTERM", "SIGHUP") if hasattr(signal, name)
]


def main(argv: Sequence[str] | None = None) -> int:
    """Runs one command, and returns its exit code."""
    with _session(sys.argv[1:] if argv is None else argv) as signals:
        try:
            from truepos._cli.app import run

            code = DONE if run(argv) else FAILED
        except KeyboardInterrupt:
            code = 128 + signal.SIGINT
        except Exception as error:
            # A library may turn the interrupt into an error of its own.
            code = BAD_INPUT if signals else _report(error)
    return 128 + signals[0] if signals else code


def _report(error: Exception) -> int:
    if isinstance(error, InputError):
        message = str(error)
    elif isinstance(error, MemoryError):
        message = "The memory ran out. Set --memory-limit below what is free, or use fewer rows."
    elif isinstance(error, OSError):
        message = f"{error.filename or 'Reading or writing failed'}: {error.strerror or error}."
    elif sys.flags.dev_mode:
        raise error
    else:
        message = (
            f"This is a fault in truepos ({type(error).__name__}: {error}). "
            "Please report it, with what `python -X dev -m truepos ...` prints."
        )
    say(f"error: {message}")
    return FAILED if isinstance(error, UnreachableError) else BAD_INPUT


@contextmanager
def _session(words: Sequence[str]) -> Iterator[list[int]]:
    """Gives the signals that arrive. Each unwinds the stack, so temporary files are removed."""
    signals: list[int] = []

    def stop(number: int, _frame: object) -> None:
        signals.append(number)
        if len(signals) == 1:
            raise KeyboardInterrupt
        signal.signal(number, signal.SIG_DFL)

    with ExitStack() as stack:
        stack.callback(on_command_line.reset, on_command_line.set(True))
        stack.callback(typed_command.reset, typed_command.set(words))
        stack.enter_context(warnings.catch_warnings())
        warnings.showwarning = lambda message, *_, **__: say(f"note: {message}")
        for number in _STOPS if threading.current_thread() is threading.main_thread() else ():
            if signal.getsignal(number) not in (signal.SIG_IGN, None):
                stack.callback(signal.signal, number, signal.signal(number, stop))
        yield signals
