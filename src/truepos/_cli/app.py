"""The commands, put together as one Click application."""

from __future__ import annotations

import atexit
import gc
import sys
from collections.abc import Sequence
from importlib import import_module
from typing import Any

import click

import truepos
from truepos._cli.flags import Lang
from truepos._cli.help import Command
from truepos._cli.parameters import called, click_parameter, click_parameters
from truepos._cli.streams import progress_bar, show
from truepos._errors import InputError
from truepos._report.language import in_language

# Each is a function in the module of the same name. It returns False when a requirement fails.
COMMANDS = (
    "report",
    "diagnose",
    "compare",
    "threshold",
    "check",
    "plan",
    "sample",
    "curve",
    "plot",
    "rows",
    "explain",
    "demo",
)


def run(argv: Sequence[str] | None) -> bool:
    """Runs the command, and says whether every requirement was met."""
    arguments = sys.argv[1:] if argv is None else list(argv)
    if argv is None and arguments and arguments[0] in COMMANDS and "--help" not in arguments:
        _load_library()
    group = application(arguments)
    try:
        with group.make_context("truepos", arguments) as context:
            return group.invoke(context) is not False
    except click.exceptions.Exit:
        return True
    except click.UsageError as error:
        typed = error.ctx.command_path if error.ctx else "truepos"
        raise InputError(f"{error.format_message()} See `{typed} --help`.") from None


def _load_library() -> None:
    """For a process of our own. Modules hold no garbage, and searching them for it is slow."""
    gc.disable()
    import_module("truepos._api.evaluate")
    gc.freeze()
    # A report of many slices makes a million small objects, and none of them is garbage either.
    gc.set_threshold(20_000)
    gc.enable()
    atexit.register(gc.freeze)


class _Group(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        """The commands in the order of `COMMANDS`, where Click would sort them."""
        return list(self.commands)


def application(arguments: Sequence[str] = ()) -> click.Group:
    """The group of every command or, to start sooner, of only the one that the arguments name."""
    names = [name for name in arguments[:1] if name in COMMANDS] or COMMANDS
    return _Group(
        "truepos",
        commands=[_command(name) for name in names],
        params=[click.Option(["--version"], is_flag=True, help="Show the version.")],
        callback=_truepos,
        help=_truepos.__doc__,
        invoke_without_command=True,
        context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
    )


def _truepos(version: bool) -> None:
    """How good is your classifier? Exact metrics with honest intervals.

    Start with `truepos demo`, or `truepos report FILE --truth COLUMN --score COLUMN`.

    `truepos COMMAND --help` lists a command's flags, and ends with an example.
    """
    context = click.get_current_context()
    if version:
        show(_version())
        context.exit()
    if context.invoked_subcommand is None:
        raise InputError(
            f"Give a command: {', '.join(COMMANDS)}. Try `truepos demo`, or see `truepos --help`."
        )


def _version() -> str:
    from truepos._kernels import BACKEND

    kernels = "compiled kernels"
    if BACKEND != "compiled":
        kernels = "NumPy kernels: the same results, but slower than the compiled ones"
    return f"truepos {truepos.__version__} ({kernels})\n"


def _command(name: str) -> Command:
    """The command of this name. Every command gains `--lang` here."""
    function = getattr(import_module(f"truepos._cli.{name}"), name)

    def callback(lang: str, **values: Any) -> Any:
        with in_language(lang), progress_bar():
            return called(function, values)

    return Command(
        function,
        params=[*click_parameters(function), click_parameter("lang", Lang, "en")],
        callback=callback,
        # The labels that `rows` takes may be negative numbers.
        context_settings={"ignore_unknown_options": name == "rows"},
    )
