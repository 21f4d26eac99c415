"""The result of `check`."""

from __future__ import annotations

from dataclasses import InitVar, dataclass, field
from typing import Any

from truepos._analysis.gate.checking import Check, GateResult
from truepos._report.sentences import sentence

# pytest cuts a repr that is longer than 240 characters.
_MOST_NAMED = 4


@dataclass(frozen=True)
class Gate:
    """The outcome of `check`. It is true when every requirement holds everywhere it applies.

    `print(gate)` gives a line for each check, and `assert gate` in pytest names the worst failures.

    Attributes:
        checks: One for each requirement in each class and slice that it names. Each has
            `requirement`, `where`, `value`, `passed` and `reason`, by name. A gap or a ratio to a
            saved report also has the two figures, as `now` and `baseline`.
        notes: Warnings, such as that a requirement was not held to the slices.

    Example:
        >>> import truepos
        >>> ev = truepos.evaluate([0, 1, 1, 1], [0, 1, 1, 0])
        >>> gate = ev.check("recall>=0.8")
        >>> gate.passed, round(gate.checks[0].value, 3)
        (False, 0.667)
        >>> gate.summary
        'FAILED: 1 of 1 check: recall>=0.8: 0.666667'
    """

    result: InitVar[GateResult]
    checks: list[Check] = field(init=False)
    notes: list[str] = field(init=False)

    def __post_init__(self, result: GateResult) -> None:
        self._result: GateResult
        notes = [sentence(note) for note in result.notes]
        vars(self).update(_result=result, checks=result.checks, notes=notes)

    @property
    def passed(self) -> bool:
        """Whether every check passed."""
        return self._result.passed

    @property
    def summary(self) -> str:
        """The outcome in one line, with how many checks failed."""
        from truepos._report.sections.requirements import gate_summary

        return gate_summary(self._result)

    def __bool__(self) -> bool:
        return self.passed

    def to_dict(self) -> dict[str, Any]:
        """The checks as strict JSON; see docs/json.md#check.

        Returns:
            Plain dicts and lists, in which what is undefined or infinite is None.

        Example:
            >>> import truepos
            >>> ev = truepos.evaluate([0, 1, 1, 1], [0, 1, 1, 0])
            >>> ev.check("recall>=0.8").to_dict()["passed"]
            False
        """
        from truepos._report.document import gate_document

        return gate_document(self._result)

    def __str__(self) -> str:
        from truepos._report.escaping import visible
        from truepos._report.sections.requirements import gate_lines

        return "\n".join(map(visible, gate_lines(self._result)))

    def __repr__(self) -> str:
        """pytest shows this when `assert gate` fails, so it names the worst failures."""
        from truepos._report.escaping import visible
        from truepos._report.sections.requirements import check_text

        failed = self._result.failures
        named = [visible(check_text(outcome)) for outcome in failed[:_MOST_NAMED]]
        if len(failed) > _MOST_NAMED:
            named.append(f"and {len(failed) - _MOST_NAMED:,} more")
        summary = f"Gate: {len(failed):,} of {len(self.checks):,} checks failed"
        return f"<{'; '.join([summary, *named])}>"

    def _repr_html_(self) -> str:
        from truepos._report.html import render_notebook
        from truepos._report.sections.requirements import gate_report

        return render_notebook(gate_report(self._result))
