"""The outcome of requirements."""

from __future__ import annotations

from math import isnan
from typing import TYPE_CHECKING

from truepos._errors import plural
from truepos._report.figures import UNDEFINED
from truepos._report.outline.blocks import Block, Grid, Heading
from truepos._report.sentences import sentence

if TYPE_CHECKING:
    from truepos._analysis.gate import Check, GateResult


def gate_outline(gate: GateResult) -> list[Block]:
    placed = any(check.where for check in gate.checks)
    header = ["Requirement", *["Where"] * placed, "Value", "Result"]
    rows = [
        [check.requirement, *[check.where] * placed, _value(check), _result(check)]
        for check in gate.checks
    ]
    reasons = [f"{_named(check)}: {check.reason}." for check in gate.checks if check.reason]
    kinds = "<" * (1 + placed) + "><"
    return [
        Heading(gate_summary(gate)),
        Grid("", header, rows, kinds, [*reasons, *map(sentence, gate.notes)]),
    ]


def gate_summary(gate: GateResult) -> str:
    checks = plural(len(gate.checks), "check")
    failed = sum(not check.passed for check in gate.checks)
    return f"FAILED: {failed:,} of {checks}" if failed else f"Passed: {checks}"


def gate_lines(gate: GateResult) -> list[str]:
    """A line for each check, for a log."""
    lines = [
        f"{_result(check)}  {_named(check)}: {_value(check)}"
        + f": {check.reason}" * isnan(check.value)
        for check in gate.checks
    ]
    return [*lines, *map(sentence, gate.notes)]


def _named(check: Check) -> str:
    return f"{check.requirement} ({check.where})" if check.where else check.requirement


def _result(check: Check) -> str:
    return "pass" if check.passed else "FAIL"


def _value(check: Check) -> str:
    """A failing value gets more digits where it would be rounded to a short bound."""
    if isnan(check.value):
        return UNDEFINED
    text = f"{check.value:.6g}"
    return f"{check.value:.13g}" if not check.passed and len(text) < 7 else text
