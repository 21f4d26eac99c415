"""The result of `compare`."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cached_property
from typing import Any

from truepos._analysis.comparison.challengers import ComparisonAnalysis, Differences
from truepos._analysis.comparison.standings import ranking_table
from truepos._analysis.findings import comparison_findings
from truepos._analysis.gate.checking import demands_on_comparison
from truepos._analysis.lookup import Lookup, mapped
from truepos._analysis.planning.plans import checked_with_plans, plan_table
from truepos._api.evaluation import Evaluation
from truepos._api.gate import Gate
from truepos._api.result import Finding, Result, checks_of, metric_keys, worded
from truepos._api.table import Table
from truepos._api.writing import Target
from truepos._data.arguments import Columns
from truepos._errors import listing, quote
from truepos._types import Label
from truepos.metrics._records import Metric


class Comparison(Result[ComparisonAnalysis]):
    """Challengers against a baseline on the same rows, as `compare` returns them.

    `diff[name][key]` is a `Difference`: that challenger's value minus the baseline's.
    `diff[name].keys()` gives the listed keys, and `key in diff[name]` says whether both models have
    a metric. `list(diff)` and `len(diff)` give the challengers' names and their number, and
    `print(diff)` gives the text report. A figure is computed when it is first read.

    `notes`, `plot`, `to_html`, `to_markdown` and `to_text` are as on an `Evaluation`.

    Example:
        >>> import truepos
        >>> scores = {"old": [0.6, 0.3, 0.4, 0.8], "new": [0.2, 0.3, 0.7, 0.8]}
        >>> diff = truepos.compare([0, 0, 1, 1], y_score=scores)
        >>> diff.baseline, list(diff), diff.rows, diff.best
        ('old', ['new'], 4, 'new')
        >>> diff.models["old"]["roc_auc"].value, diff.ranking["model"].tolist()
        (0.75, ['new', 'old'])
        >>> diff.per_class[0]["new"]["recall"].value
        0.5
        >>> to_read = [diff.verdict, *diff.findings, *diff.notes]
    """

    @property
    def baseline(self) -> str:
        """The name of the model that the others are set against."""
        return self._analysis.baseline

    @cached_property
    def models(self) -> Mapping[str, Evaluation]:
        """Each model's own evaluation, the baseline's first."""
        models = self._analysis.models
        analyses = list(models.values())
        return Lookup("model", list(models), lambda index: Evaluation(analyses[index]))

    @property
    def rows(self) -> int | None:
        """How many rows every model was evaluated on."""
        return self._analysis.models[self.baseline].rows_covered

    def __getitem__(self, name: str) -> Differences:
        return self._analysis[name]

    def __iter__(self) -> Iterator[str]:
        """The challengers' names."""
        return iter(self._analysis)

    def __len__(self) -> int:
        return len(self._analysis)

    @cached_property
    def slices(self) -> Mapping[str, Mapping[Label, Comparison]]:
        """For each `by` column, the comparison on each value's rows.

        Example:
            >>> import truepos
            >>> answers = {"old": [0, 1, 0, 0], "new": [0, 1, 0, 1]}
            >>> diff = truepos.compare([0, 1, 0, 1], answers, by={"site": list("aabb")})
            >>> diff.slices["site"]["b"]["new"]["accuracy"].value
            0.5
        """
        return mapped(self._analysis.slices, lambda parts: mapped(parts, Comparison))

    @cached_property
    def per_class(self) -> Mapping[Label, Comparison]:
        """For each class, the comparison on that class against the rest."""
        return mapped(self._analysis.per_class, Comparison)

    def against(self, name: str) -> Comparison:
        """The same models, with another as the baseline.

        Args:
            name: The new baseline.

        Returns:
            A new `Comparison`.

        Raises:
            InputError: No model has the name.

        Example:
            >>> import truepos
            >>> scores = {"old": [0.6, 0.3, 0.4, 0.8], "new": [0.2, 0.3, 0.7, 0.8]}
            >>> diff = truepos.compare([0, 0, 1, 1], y_score=scores)
            >>> diff.against("new")["old"]["roc_auc"].value
            -0.25
        """
        return Comparison(self._analysis.against(name))

    def judged_by(self, primary: str | Metric | None) -> Comparison:
        """The same comparison, with the verdict and the ranking by another metric.

        Args:
            primary: The metric, as in `compare`.

        Returns:
            A new `Comparison`.

        Raises:
            InputError: The models do not all have the metric, or it cannot say which is better.

        Example:
            >>> import truepos
            >>> scores = {"old": [0.6, 0.3, 0.4, 0.8], "new": [0.2, 0.3, 0.7, 0.8]}
            >>> truepos.compare([0, 0, 1, 1], y_score=scores).judged_by("f1").best
            'new'
        """
        return Comparison(self._analysis.judged_by(primary))

    def at_threshold(self, threshold: float | Mapping[str, float]) -> Comparison:
        """The same rows, with the scores cut at another threshold.

        Args:
            threshold: One for every model, or a dict by model. A model left out keeps its own.

        Returns:
            A new `Comparison`.

        Raises:
            InputError: A model to be cut has no score for a positive class.

        Example:
            >>> import truepos
            >>> scores = {"old": [0.6, 0.3, 0.4, 0.8], "new": [0.2, 0.3, 0.7, 0.8]}
            >>> diff = truepos.compare([0, 0, 1, 1], y_score=scores)
            >>> diff.at_threshold({"old": 0.4})["new"]["recall"].value
            0.0
        """
        return Comparison(self._analysis.at_threshold(threshold))

    def at_prevalence(self, prevalence: float) -> Comparison:
        """The comparison as it would be at another share of positives.

        Args:
            prevalence: The share of positives, above 0 and below 1.

        Returns:
            A new `Comparison`, with the negatives reweighted.

        Raises:
            InputError: There is no positive class, or the share is out of range.

        Example:
            >>> import truepos
            >>> scores = {"old": [0.6, 0.3, 0.4, 0.8], "new": [0.2, 0.3, 0.7, 0.8]}
            >>> diff = truepos.compare([0, 0, 1, 1], y_score=scores)
            >>> round(diff.at_prevalence(0.1)["new"]["precision"].value, 3)
            0.9
        """
        return Comparison(self._analysis.at_prevalence(prevalence))

    @property
    def best(self) -> str | None:
        """The name of the model with the best value of the verdict's metric.

        It may lead only by chance: `ranking` says which models are clearly behind it. Of equals,
        the one given first leads. None if no model has a value.
        """
        return self._analysis.best

    @cached_property
    def ranking(self) -> Table:
        """The models from the best down, by the verdict's metric.

        The columns are `model`, its own `value`, `low` and `high`, and `behind_best`: whether its
        paired test against the leader is clear after Holm's allowance for all pairs of models.
        """
        return self._table(ranking_table(self._analysis))

    @cached_property
    def verdict(self) -> str:
        """Which model leads, and how each challenger stands to the baseline, on one metric."""
        from truepos._report.sentences import verdict_text

        return verdict_text(self._analysis)

    @cached_property
    def findings(self) -> list[Finding]:
        """What a reader should know beside the verdict, the most important first."""
        return worded(comparison_findings(self._analysis))

    def changes(self, name: str, show: Columns = (), limit: int | None = 20) -> Table:
        """The rows that a challenger broke and then those that it fixed, the most confident first.

        Args:
            name: The challenger.
            show: More columns to give, as in `Evaluation.mistakes`.
            limit: The most rows to give, or None for all. The two kinds share it evenly.

        Returns:
            A table of `row`, `change` ("broke" or "fixed"), `true`, the `baseline`'s label, the
            challenger's `predicted` label and `score`, and the `show` columns.

        Raises:
            InputError: No challenger has the name, or a model has no predicted labels.

        Example:
            >>> import truepos
            >>> diff = truepos.compare([1, 0, 1], {"old": [1, 1, 0], "new": [0, 0, 0]})
            >>> changed = diff.changes("new")
            >>> changed["row"].tolist(), changed["change"].tolist()
            ([0, 1], ['broke', 'fixed'])
        """
        from truepos._analysis.diagnosis.mistakes import changes

        return self._table(changes(self._analysis, name, show, limit).table)

    def check(self, requirements: str | Sequence[str], *, allow_unanswered: float = 0) -> Gate:
        """Holds every challenger's differences from the baseline to requirements.

        Args:
            requirements: One or more, as in `Evaluation.check`. They may also use the fields
                `.pvalue` and `.pvalue_holm`. `"roc_auc.low>-0.005"` means no worse, within a
                margin.
            allow_unanswered: As in `Evaluation.check`.

        Returns:
            A `Gate`, which is true if every check passed. An undefined value fails.

        Raises:
            InputError: There is no requirement, or one cannot be read or names what is not there.

        Example:
            >>> import truepos
            >>> scores = {"old": [0.6, 0.3, 0.4, 0.8], "new": [0.2, 0.3, 0.7, 0.8]}
            >>> diff = truepos.compare([0, 0, 1, 1], y_score=scores)
            >>> diff.check("roc_auc>0").passed, diff.check("roc_auc.pvalue<0.05").passed
            (True, False)
        """
        demands = demands_on_comparison(self._analysis, requirements)
        return Gate(checked_with_plans(demands, allow_unanswered))

    def plan(self, requirements: str | Sequence[str], power: float = 0.8) -> Table:
        """Says how many labelled rows each requirement needs, with these rows as the pilot.

        It supposes that the true figures are those seen here. See docs/planning.md.

        Args:
            requirements: One or more, as in `check`, such as `"accuracy.low>0"`.
            power: The chance with which each is to pass.

        Returns:
            A table of `requirement`; `rows`, in today's mix, at which it passes with that chance;
            and `power_now`, its chance on another sample of this size. Where there is no answer,
            as when the value seen here fails it, `rows` is NaN and the table's `notes` say why.

        Raises:
            InputError: `check` would refuse a requirement, or the rows are of a cross-validation.

        Example:
            >>> import truepos
            >>> answers = {"old": [1, 1, 0, 0], "new": [1, 0, 1, 0]}
            >>> diff = truepos.compare([1] * 4, answers, counts=[860, 35, 45, 60], labels=[0, 1])
            >>> 6_000 < diff.plan("accuracy.low>0")["rows"].item() < 6_700
            True
        """
        from truepos._report.sentences import sentence

        table, notes = plan_table(demands_on_comparison(self._analysis, requirements), power)
        return Table(table, self._analysis.provenance.paths, [*map(sentence, notes)])

    def write(
        self,
        target: Target,
        format: str | None = None,
        *,
        metrics: Iterable[str | Metric] = (),
        all: bool = False,
        gate: Gate | None = None,
        changes: bool = False,
        show: Columns | None = None,
        limit: int | None = None,
        lang: str = "en",
    ) -> None:
        """Writes the comparison in any format, as `truepos compare` does.

        Args:
            target: A path, or an open text file such as `sys.stdout`.
            format: As in `Evaluation.write`.
            metrics: Keys to add to those that are shown.
            all: Whether to give every metric, class and slice.
            gate: What `check` returned, to be reported too.
            changes: Whether to list the rows that each challenger fixed and broke. CSV then holds
                only those. `show` and `limit` ask for them too.
            show: More columns to give beside those rows, as in `Evaluation.mistakes`.
            limit: The most rows to list for each challenger. The default is 20.
            lang: `"en"`, or `"zh"` for Simplified Chinese. JSON and CSV do not change.

        Raises:
            InputError: The format, a metric or a column is unknown, or the path cannot be written
                or is an input.

        Example:
            >>> import truepos
            >>> diff = truepos.compare([1, 0, 1], {"old": [1, 1, 0], "new": [0, 0, 0]})
            >>> diff.write("comparison.md", changes=True)
        """
        if not changes and show is None and limit is None:
            super().write(target, format, metrics=metrics, all=all, gate=gate, lang=lang)
            return
        from truepos._analysis.diagnosis.mistakes import changes as changed_rows
        from truepos._report.row_lists import report_with_changes

        analysis, keys, checks = self._analysis, metric_keys(metrics), checks_of(gate)
        most = 20 if limit is None else limit
        changed = {name: changed_rows(analysis, name, show, most) for name in self}
        self._write(
            lambda to: report_with_changes(to, analysis, changed, keys, all, checks),
            target,
            format,
            lang,
        )

    def to_dict(self, *, metrics: Iterable[str | Metric] = ()) -> dict[str, Any]:
        """The comparison as strict JSON; see docs/json.md#compare.

        Args:
            metrics: Keys to add to the listed ones.

        Returns:
            Plain dicts and lists, in which what is undefined or infinite is None.

        Raises:
            InputError: One of `metrics` does not exist, or does not fit the task.

        Example:
            >>> import truepos
            >>> scores = {"old": [0.6, 0.3, 0.4, 0.8], "new": [0.2, 0.3, 0.7, 0.8]}
            >>> diff = truepos.compare([0, 0, 1, 1], y_score=scores)
            >>> diff.to_dict()["baseline"]
            'old'
        """
        from truepos._report.document import comparison_document

        return comparison_document(self._analysis, metrics)

    def to_table(self, *, metrics: Iterable[str | Metric] = ()) -> Table:
        """The models by metrics: a row for each model, the baseline first.

        Args:
            metrics: The keys to give, in order. The default is the main ones.

        Returns:
            The column `model` and, for each metric, `KEY`, `KEY_low`, `KEY_high` and
            `KEY_like_best`. That is true of the best model, and of any that a paired test cannot
            tell from it. It is false throughout where neither higher nor lower is better.

        Raises:
            InputError: One of `metrics` does not exist, or some model does not have it.

        Example:
            >>> import truepos
            >>> scores = {"old": [0.6, 0.3, 0.4, 0.8], "new": [0.2, 0.3, 0.7, 0.8]}
            >>> table = truepos.compare([0, 0, 1, 1], y_score=scores).to_table(metrics=["auc"])
            >>> table["roc_auc"].tolist(), table["roc_auc_like_best"].tolist()
            ([0.75, 1.0], [True, True])
        """
        from truepos._analysis.comparison.model_table import model_table

        return self._table(model_table(self._analysis, metric_keys(metrics)))

    def __repr__(self) -> str:
        return f"<Comparison: {listing(list(self))} against {quote(self.baseline)}>"
