"""Reads a plain command line, since Typer's parser takes longer to build than a small report.

Help, mistakes and any spelling that is not plain are left to Typer, so only it has messages.
"""

from __future__ import annotations

from collections.abc import Sequence
from inspect import Parameter
from types import SimpleNamespace
from typing import Any, get_args

from typer import Context
from typer.models import OptionInfo

_ONE, _SEVERAL = (str, str | None), list[str] | None


def plain_values(flags: Sequence[Parameter], words: Sequence[str]) -> dict[str, Any] | None:
    """What Typer would pass for each flag; None unless all are file names, text and switches."""
    options: dict[str, tuple[str, Any]] = {}
    values: dict[str, Any] = {}
    given: dict[str, Any] = {}
    for flag in flags:
        if flag.annotation is Context:
            values[flag.name] = SimpleNamespace(params=given)
            continue
        kind, info = get_args(flag.annotation)[:2]
        if flag.default is flag.empty or not (isinstance(info, OptionInfo) or kind == _SEVERAL):
            return None
        values[flag.name] = flag.default
        options |= dict.fromkeys(_spellings(flag.name, info), (flag.name, kind))
    rest = iter(words)
    for word in rest:
        spelling, equals, value = word.partition("=") if word[:2] == "--" else (word, "", "")
        if not word.startswith("-"):
            spelling, equals, value = "", "=", word
        name, kind = options.get(spelling, ("", None))
        if kind is bool and not equals:
            given[name] = True
            continue
        value = value if equals else next(rest, "")
        if not (value and value.isprintable() and (kind in _ONE or kind == _SEVERAL)):
            return None
        if kind in _ONE:
            given[name] = value
        else:
            given.setdefault(name, []).append(value)
    return values | given


def _spellings(name: str, info: Any) -> list[str]:
    """An argument has the empty one."""
    if not isinstance(info, OptionInfo):
        return [""]
    # Within `Annotated`, Typer's first parameter is a spelling and not the default.
    named = [own for own in (info.default, *(info.param_decls or ())) if isinstance(own, str)]
    return named or [f"--{name.replace('_', '-')}"]
