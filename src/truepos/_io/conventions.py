"""Chooses columns by their conventional names when none are given."""

from __future__ import annotations

import re
import shlex
from collections.abc import Collection, Mapping

from truepos._data.roles import ROLES
from truepos._errors import InputError, listing, on_command_line, option
from truepos._io.names import Header, loose
from truepos._message import Message

_NOUNS = {"truth": "the truth", "pred": "the prediction", "score": "the score"}
# Compared without case, spaces, underscores, dots and hyphens.
_NAMES = {
    "truth": "ytrue y ytest true truth groundtruth gold goldlabel label labels truelabel "
    "class trueclass target actual actuallabel actualclass obs observed outcome",
    "pred": "ypred yhat pred preds prediction predictions predicted predlabel predictedlabel "
    "predclass predictedclass",
    "score": "yscore yprob yproba ypredproba score scores prob probs proba probability "
    "predprob predproba predictedprobability",
}
_ROLE_OF_NAME = {name: role for role, names in _NAMES.items() for name in names.split()}
_PUNCTUATION = re.compile(r"[\s_.-]")


def conventional_truth(header: Header, taken: Collection[str], *, alone: bool) -> dict[str, str]:
    """The truth's column. A file that is there for the truth `alone` may call it anything."""
    free = [name for name in header.named if name not in taken]
    found = free if alone and len(free) == 1 else _candidates("truth", header, taken)
    if len(found) != 1:
        raise _unclear(header, "truth", found)
    return {"truth": found[0]}


def conventional_outputs(header: Header, taken: Collection[str]) -> dict[str, str]:
    """The columns of the prediction, the score, or both."""
    found = {role: _candidates(role, header, taken) for role in ("pred", "score")}
    for role, names in found.items():
        if len(names) > 1:
            raise _unclear(header, role, names)
    if not any(found.values()):
        raise _unclear(header, "pred", [])
    return {role: names[0] for role, names in found.items() if names}


def note_on(chosen: Mapping[str, str]) -> Message:
    options = [option(ROLES[role].argument, column.strip()) for role, column in chosen.items()]
    return Message("columns_by_name", options=_together(options))


def conventional_role(name: str) -> str | None:
    return _ROLE_OF_NAME.get(_PUNCTUATION.sub("", loose(name)))


def _candidates(role: str, header: Header, taken: Collection[str]) -> list[str]:
    return [name for name in header.named if name not in taken and conventional_role(name) == role]


def _unclear(header: Header, role: str, found: list[str]) -> InputError:
    noun = "the prediction or the score" if role == "pred" and not found else _NOUNS[role]
    doubt = f": it could be {listing(found, last='or')}" if found else ""
    return InputError(
        f"{header.subject} does not make clear which column is {noun}{doubt}. "
        f"{header.inventory()} Name the columns, for example: {_example(header, role)}"
    )


def _example(header: Header, unclear: str) -> str:
    others = [name for name in header.named if not re.fullmatch(r"(.*_)?id", loose(name))]
    truth = [*_candidates("truth", header, ()), *others, "COLUMN"][0]
    by_score = unclear == "score" or not _candidates("pred", header, [truth])
    role = "score" if by_score and _candidates("score", header, [truth]) else "pred"
    rest = [name for name in others if name != truth]
    output = [*_candidates(role, header, [truth]), *rest, "COLUMN"][0]
    if _holds_fractions(header, output):
        role = "score"
    shown = shlex.quote if on_command_line.get() else str
    options = [
        option("y_true", shown(truth.strip())),
        option(ROLES[role].argument, shown(output.strip())),
    ]
    if on_command_line.get():
        return f"truepos report FILE {_together(options)}"
    return f"truepos.evaluate({_together(options)}, data=...)"


def _holds_fractions(header: Header, name: str) -> bool:
    places = [place for place, own in enumerate(header.names) if own == name]
    cells = [row[place] for row in header.rows_below for place in places if place < len(row)]
    return any(re.fullmatch(r"\s*[+-]?\d*\.\d*[1-9]\d*\s*", cell) for cell in cells)


def _together(options: list[str]) -> str:
    return (" " if on_command_line.get() else ", ").join(options)
