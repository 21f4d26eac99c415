"""The commands, put together as one Typer application."""

from __future__ import annotations

import atexit
import gc
import inspect
import sys
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import is_dataclass
from importlib import import_module
from typing import Annotated, Any

import typer
from typer.core import TyperCommand, TyperGroup

import truepos
from truepos._cli.flags import Lang
from truepos._cli.help import description_and_example, example_text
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
    "curve",
    "plot",
    "rows",
    "explain",
    "demo",
)

# Typer does not export the class of its usage errors.
_UsageError: Any = typer.BadParameter.__base__


class _AsTyped:
    """Leaves text and defaults as they are, for which Typer would import Pydantic.

    That takes a quarter of the time of a small report.
    """

    def coerce(self, value: Any, param: Any, ctx: Any) -> Any:
        kind = param.type_descriptor.annotation
        if value is None or value is param.default or kind in (str, list[str]):
            return tuple(value or ()) if param.multiple or param.nargs == -1 else value
        return type(param).get_runtime_param(param).coerce(value, param=param, ctx=ctx)


def _without_types(parameters: list[Any]) -> list[Any]:
    """Typer's help would name the Python type of each argument and switch."""
    for parameter in parameters:
        shown = parameter.metavar if parameter.param_type_name == "option" else None
        parameter.display_type_rich = lambda ctx, shown=shown: shown
        parameter.get_runtime_param = _AsTyped
    return parameters


class _Command(TyperCommand):
    def __init__(self, *arguments: Any, help: str | None = None, **named: Any) -> None:
        self.description, self.example = description_and_example(help)
        # Rich would read recall[cat] as a style.
        super().__init__(*arguments, help=self.description.replace("[", r"\["), **named)

    def get_params(self, ctx: Any) -> list[Any]:
        return _without_types(super().get_params(ctx))

    def format_help(self, ctx: Any, formatter: Any) -> None:
        super().format_help(ctx, formatter)
        # An epilog would be wrapped anew, and could then not be pasted.
        formatter.write(example_text(self.example))


class _Group(TyperGroup):
    def get_params(self, ctx: Any) -> list[Any]:
        return _without_types(super().get_params(ctx))


def run(argv: Sequence[str] | None) -> bool:
    """Whether every requirement was met."""
    arguments = sys.argv[1:] if argv is None else list(argv)
    if argv is None and arguments and arguments[0] in COMMANDS and "--help" not in arguments:
        _load_library()
    try:
        ending = application(arguments)(arguments, "truepos", standalone_mode=False)
    except _UsageError as error:
        typed = error.ctx.command_path if error.ctx else "truepos"
        raise InputError(f"{error.format_message()} See `{typed} --help`.") from None
    if ending == 130:
        raise KeyboardInterrupt
    return ending is not False


def _load_library() -> None:
    """For a process of our own. Modules hold no garbage, and searching them for it is slow."""
    gc.disable()
    import_module("truepos._api.evaluate")
    gc.freeze()
    gc.enable()
    atexit.register(gc.freeze)


def application(arguments: Sequence[str] = ()) -> Any:
    """With every command, or to start sooner only the one that the arguments name."""
    app = typer.Typer(
        cls=_Group, add_completion=False, context_settings={"help_option_names": ["-h", "--help"]}
    )
    app.callback(invoke_without_command=True)(_truepos)
    for name in [name for name in arguments[:1] if name in COMMANDS] or COMMANDS:
        # The labels that `rows` takes may be negative numbers.
        settings = {"ignore_unknown_options": name == "rows"}
        app.command(name, cls=_Command, context_settings=settings)(_command(name))
    return typer.main.get_command(app)


def _truepos(
    context: typer.Context,
    version: Annotated[bool, typer.Option("--version", help="Show the version.")] = False,
) -> None:
    """How good is your classifier? Exact metrics with honest intervals.

    Start with `truepos demo`, or `truepos report FILE --truth COLUMN --score COLUMN`.

    `truepos COMMAND --help` lists a command's flags, and ends with an example.
    """
    if version:
        show(_version())
        raise typer.Exit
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


def _command(name: str) -> Callable[..., Any]:
    """The command with each dataclass of flags spread out, since Typer reads a flat signature.

    Every command gains `--lang` here.
    """

    command = getattr(import_module(f"truepos._cli.{name}"), name)

    def flat(lang: str, **values: Any) -> Any:
        with in_language(lang), progress_bar():
            return _called(command, values)

    lang = inspect.Parameter("lang", inspect.Parameter.KEYWORD_ONLY, default="en", annotation=Lang)
    flags = [*_flags(command), lang]
    flat.__doc__ = command.__doc__
    flat.__annotations__ = {flag.name: flag.annotation for flag in flags}
    vars(flat)["__signature__"] = inspect.Signature(flags)
    return flat


def _group(parameter: inspect.Parameter) -> Any:
    return parameter.annotation if is_dataclass(parameter.annotation) else None


def _flags(target: Callable[..., Any]) -> Iterator[inspect.Parameter]:
    for parameter in inspect.signature(target).parameters.values():
        if group := _group(parameter):
            yield from _flags(group)
        else:
            yield parameter.replace(kind=parameter.KEYWORD_ONLY)


def _called(target: Callable[..., Any], values: Mapping[str, Any]) -> Any:
    arguments = {
        name: _called(group, values) if (group := _group(parameter)) else values[name]
        for name, parameter in inspect.signature(target).parameters.items()
    }
    return target(**arguments)
