"""Fills the templates, and inlines the one style sheet and the one script."""

from __future__ import annotations

from base64 import b64encode
from functools import cache
from hashlib import sha256
from importlib.resources import files
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined

from truepos._report import figures
from truepos._report.html.chart import COLOURS, SIDE, position
from truepos._report.html.matrix import OUTCOME_NAMES
from truepos._report.html.sentences import GLOSSES
from truepos._report.series import PALETTE

# A longer name is cut, so that the page's size has a bound.
_LONGEST_NAME = 120


def render(template: str, **context: Any) -> str:
    return _environment().get_template(template).render(context)


@cache
def _environment() -> Environment:
    environment = Environment(
        loader=PackageLoader(__package__),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.policies["json.dumps_kwargs"] = {"separators": (",", ":")}
    environment.filters.update(shortened=_shortened, position=position, figure=figures.figure)
    style, script = _asset("page.css") + _palette(), _asset("page.js")
    policy = (
        f"default-src 'none'; style-src '{_digest(style)}'; script-src '{_digest(script)}'; "
        "img-src data:; base-uri 'none'; form-action 'none'"
    )
    environment.globals.update(
        style=style,
        script=script,
        policy=policy,
        side=SIDE,
        glosses=GLOSSES,
        outcome_names=OUTCOME_NAMES,
    )
    return environment


def _asset(name: str) -> str:
    return (files(__package__) / "templates" / name).read_text(encoding="utf-8")


def _palette() -> str:
    """The plots' colours, which a dark page lightens."""
    return "".join(
        f".{name} {{ color: color-mix(in srgb, #fff var(--lift), {colour}); }}\n"
        for name, colour in zip(COLOURS, PALETTE, strict=True)
    )


def _digest(text: str) -> str:
    return "sha256-" + b64encode(sha256(text.encode()).digest()).decode()


def _shortened(label: object) -> str:
    name = str(label)
    return f"{name[:_LONGEST_NAME]}…" if len(name) > _LONGEST_NAME else name
