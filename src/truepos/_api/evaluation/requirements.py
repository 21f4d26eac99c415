"""Holding an evaluation to requirements, and planning for them."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from os import PathLike
from typing import TYPE_CHECKING

from truepos._analysis.model import ModelAnalysis
from truepos._api.result import Result
from truepos._api.table import Table
from truepos._data.arguments import Column

if TYPE_CHECKING:
    from truepos._api.gate import Gate


class RequirementMethods(Result[ModelAnalysis]):
    def check(
        self,
        requirements: str | Sequence[str],
        *,
        cost: Mapping[str, float | Column] | None = None,
        baseline: str | PathLike[str] | Mapping[str, object] | None = None,
        allow_unanswered: float = 0,
    ) -> Gate:
        """Holds the model to requirements.

        Args:
            requirements: One or more, such as `"recall>=0.8"`, `"fp<=100"` or
                `"roc_auc.low@country>0.7"`. See docs/gate.md#writing-a-requirement for every form.
            cost: The prices for a requirement such as `"cost<=5000"`, as in `choose_threshold`,
                whose result already has them.
            baseline: A saved JSON report, or what `to_dict` returned. The fields `.gap` and
                `.ratio` then refer to it, as in `"recall.gap_low>-0.02"`, and their limits allow
                for the noise of both samples. Without it they refer to the reference slice, or to
                the other rows.
            allow_unanswered: The share of a figure's rows, by weight, that `missing="drop"` may
                have dropped for want of a prediction, score or grade. Where a figure sets classes
                against each other, as precision and AUC do, it holds for each side.

        Returns:
            A `Gate`, which is true if every check passed. A figure fails if it is undefined, or
            leaves out a class or a fold. A threshold from `choose_threshold` is judged by
            `on_new_data`.

        Raises:
            InputError: A requirement cannot be read, names what is not there or cannot fail; the
                baseline or the prices go unused; or the baseline is not like this evaluation.

        Example:
            >>> import truepos
            >>> ev = truepos.evaluate([0, 1, 1, 1], [0, 1, 1, 0])
            >>> ev.check(["accuracy>=0.7", "precision>=90%"]).passed
            True
        """
        from truepos._analysis.gate.checking import demands_on_model
        from truepos._analysis.planning.plans import checked_with_plans
        from truepos._api.gate import Gate

        demands = demands_on_model(self._analysis, requirements, baseline, cost)
        return Gate(checked_with_plans(demands, allow_unanswered))

    def plan(self, requirements: str | Sequence[str], power: float = 0.8) -> Table:
        """Says how many labelled rows each requirement needs, with these rows as the pilot.

        It supposes that the true figures are those seen here. See docs/planning.md.

        Args:
            requirements: One or more, as in `check`, such as `"recall.low>0.9"` or
                `"recall.width<=0.06"`.
            power: The chance with which each is to pass.

        Returns:
            A table of `requirement`; `rows`, in today's mix, at which it passes with that chance;
            and `power_now`, its chance on another sample of this size. Where there is no answer,
            as when the value seen here fails it, `rows` is NaN and the table's `notes` say why.

        Raises:
            InputError: `check` would refuse a requirement, or the rows are of a cross-validation.

        Example:
            >>> import truepos
            >>> counts = truepos.ConfusionMatrix.from_binary(tp=93, fn=7, fp=40, tn=360)
            >>> plan = truepos.evaluate(counts).plan("recall.low>0.9")
            >>> 3_300 < plan["rows"].item() < 3_900
            True
        """
        from truepos._analysis.gate.checking import demands_on_model
        from truepos._analysis.planning.plans import plan_table
        from truepos._report.sentences import sentence

        table, notes = plan_table(demands_on_model(self._analysis, requirements), power)
        return Table(table, self._analysis.provenance.paths, [*map(sentence, notes)])
