"""The flags that commands share. A command takes a group by naming its class as a parameter.

Each field of `Columns`, `Classes` and `Intervals` is the argument of `evaluate` and `compare` that
has its name, and each of `Reading` that of `Files`. So a new field is all that a new flag needs.
A parser from `values` may follow the flag in the annotation.
"""

from dataclasses import dataclass, fields
from functools import partial
from typing import Annotated, Any, cast, get_args

from click import Context

from truepos._cli.parameters import Flag, Positional
from truepos._cli.values import items, number, pairs
from truepos._errors import option


def flag(*names: str, value: str | None = None, help: str, panel: str) -> Flag:
    return Flag(names, value, help, panel)


def arguments(*groups: Any) -> dict[str, Any]:
    """The flags that were given, parsed, by their names in Python."""
    given = {}
    for group in groups:
        for field in fields(group):
            if (value := getattr(group, field.name)) not in (
                None,
                [],
            ) and value is not field.default:
                for parse in get_args(field.type)[2:]:
                    value = parse(option(field.name), value)
                given[field.name] = value
    return given


_column = partial(flag, value="COL", panel="Columns")
_file = partial(flag, panel="Files")
class_flag = partial(flag, panel="Classes and thresholds")
_meaning = partial(flag, panel="What the values mean")
interval_flag = partial(flag, panel="Intervals")
_count = partial(flag, value="N", panel="Four counts, in place of a file")
output_flag = partial(flag, panel="Output")
slice_flag = partial(flag, panel="Slices")
model_flag = partial(flag, panel="Models")
requirement_flag = partial(flag, panel="Requirements")

Text = str | None
Texts = list[str] | None
OneClass = Annotated[
    Text,
    class_flag(
        "--class",
        value="LABEL",
        help="One class against the rest. Where each class has a score, --threshold cuts this "
        "one's; a lone score stays the positive class's.",
    ),
]
Prevalence = Annotated[
    Text,
    class_flag(value="P", help="Give the figures at this share of positives, such as 1%."),
    number,
]


@dataclass(frozen=True)
class Columns:
    y_true: Annotated[
        Texts,
        _column(
            "--truth",
            help="The true labels. Several, or a pattern, make a multilabel task. "
            "none leaves only the share flagged and PSI.",
        ),
        lambda _, texts: False if texts == ["none"] else texts,
    ] = None
    y_pred: Annotated[Texts, _column("--pred", help="The predicted labels.")] = None
    y_score: Annotated[
        Texts,
        _column(
            "--score",
            help="The positive class's score. With several classes, one for each: named as the "
            "class, given as LABEL=COL, or picked by a pattern such as 'prob_*'.",
        ),
    ] = None
    correct: Annotated[
        Texts,
        _column(
            help="Whether each row is right, for graded rows that have no truth or prediction."
        ),
    ] = None
    sample_weight: Annotated[Text, _column("--weight", help="Sampling weights.")] = None
    counts: Annotated[
        Text,
        _column("--count", help="How many times each row is repeated; none if each is one case."),
        lambda _, text: False if text == "none" else text,
    ] = None
    strata: Annotated[
        Texts,
        _column(
            help="The groups within which rows were sampled or labelled, such as a judge's "
            "verdict. It takes what --by takes; several are crossed."
        ),
    ] = None
    unit: Annotated[Text, _column(help="Each row's subject, where a subject has several rows.")] = (
        None
    )
    fold: Annotated[Text, _column(help="Each row's cross-validation fold.")] = None
    repeat: Annotated[Text, _column(help="Each row's seed, or its repeat of the folds.")] = None
    missing: Annotated[
        Text,
        _column(
            value="raise|drop|reweight",
            help="Refuse rows with a missing value (default), or drop them and say how many. "
            "reweight lets the labelled rows stand for those with no truth.",
        ),
    ] = None


@dataclass(frozen=True)
class ClassFlags:
    pos_label: Annotated[
        Text,
        class_flag(
            "--positive",
            value="LABEL",
            help="The positive class of two. It is inferred for booleans, {0, 1} and {-1, 1}.",
        ),
    ] = None
    labels: Annotated[
        Text,
        class_flag(
            value="A,B,C",
            help="Every class, in order. Put double quotes around a label with a comma.",
        ),
        items,
    ] = None
    task: Annotated[
        Text,
        _meaning(
            value="TASK",
            help="multiclass, for one class a row, even in one-hot columns; multilabel, for any "
            "number; spans, for the entities in each row's list of tags; or clustering, which "
            "reads --pred as clusters, whose names mean nothing.",
        ),
    ] = None
    score_type: Annotated[
        Text,
        _meaning(
            value="TYPE",
            help="What the scores are: probability; logit; confidence, the predicted class's "
            "probability; reversed, when low means positive; or as_given, to rank each column as "
            "it is.",
        ),
    ] = None
    ignore: Annotated[
        Texts, _meaning(value="LABEL", help="Leave out rows with this truth. Repeat it for more.")
    ] = None
    invalid: Annotated[
        Text, _meaning(value="wrong", help="Count an empty or unknown prediction as a mistake.")
    ] = None
    extract: Annotated[
        Text,
        _meaning(
            value="REGEX",
            help="Take the prediction from a reply: the first group of this pattern's last match. "
            "No match is an invalid answer.",
        ),
    ] = None
    rename: Annotated[
        Texts,
        _meaning(value="OLD=NEW", help="Rename a label. Several to one merges classes."),
        partial(pairs, example="LABEL_1=spam"),
    ] = None
    ignore_case: Annotated[
        bool | None,
        _meaning(
            "--ignore-case/--no-ignore-case",
            help="Whether labels and slices that differ only in case are one.",
        ),
    ] = None
    label_sep: Annotated[
        Text, _meaning(value="TEXT", help='What separates the labels in one cell, such as ";".')
    ] = None


@dataclass(frozen=True)
class Reading:
    sheet: Annotated[Text, _file(value="NAME", help="The sheet of a workbook.")] = None
    encoding: Annotated[
        Text, _file(value="NAME", help="The encoding of text files. Default: utf-8.")
    ] = None
    no_header: Annotated[
        bool, _file("--no-header", help="The first row is data. The columns are 0, 1 and so on.")
    ] = False
    as_written: Annotated[
        bool,
        _file(
            "--as-written",
            help="Take no row for a title, a copy of the header, totals or a stray quote's work.",
        ),
    ] = False
    truth_file: Annotated[Text, _file(value="FILE", help="A file that holds the truth.")] = None
    key: Annotated[
        Text,
        _file(
            value="COL",
            help="The column that joins --truth-file, or each model's file. Without it, rows "
            "match by position. A+B names two columns.",
        ),
    ] = None
    memory_limit: Annotated[
        Text,
        _file(
            value="SIZE", help="The most memory to use, such as 2GB. Default: half the machine's."
        ),
    ] = None
    scheduler: Annotated[Text, _file(value="ADDRESS", help="A Dask scheduler to run on.")] = None


@dataclass(frozen=True)
class NoIntervals:
    """For the commands that give none."""


@dataclass(frozen=True)
class Level(NoIntervals):
    confidence_level: Annotated[
        str,
        interval_flag(
            "--confidence", value="LEVEL", help="The level of all intervals. Default: 0.95."
        ),
        number,
    ] = "0.95"


@dataclass(frozen=True)
class Intervals(Level):
    n_resamples: Annotated[
        int,
        interval_flag(
            "--resamples", value="N", help="The resamples of a bootstrap. Default: 2000."
        ),
    ] = 2000
    rng: Annotated[
        int, interval_flag("--seed", value="N", help="The seed of whatever is drawn. Default: 0.")
    ] = 0


@dataclass(frozen=True)
class Source:
    """What every command that reads predictions takes."""

    columns: Columns
    classes: ClassFlags
    reading: Reading
    intervals: NoIntervals
    context: Context
    files: Annotated[
        Texts,
        Positional(
            metavar="FILE",
            help="CSV, Parquet, Arrow, JSON, NumPy or xlsx files, globs, or - for standard input.",
        ),
    ] = None
    # Without annotations these are not flags.
    matrix = cast(Text, None)
    transpose = False


@dataclass(frozen=True)
class CurveData(Source):
    """A curve's limits are never resampled."""

    intervals: Level


@dataclass(frozen=True)
class Data(Source):
    intervals: Intervals


@dataclass(frozen=True)
class DataOrMatrix(Data):
    """For the commands that need no rows."""

    matrix: Annotated[
        Text, _file(value="FILE", help="A saved confusion matrix, in place of rows.")
    ] = None
    transpose: Annotated[
        bool, _file("--transpose", help="The rows of --matrix are the predictions, not the truth.")
    ] = False


@dataclass(frozen=True)
class Focus:
    """Another view of the same rows."""

    one_class: OneClass = None
    prevalence: Prevalence = None


@dataclass(frozen=True)
class Counts:
    tp: Annotated[Text, _count(help="True positives.")] = None
    fp: Annotated[Text, _count(help="False positives.")] = None
    fn: Annotated[Text, _count(help="False negatives.")] = None
    tn: Annotated[Text, _count(help="True negatives.")] = None


By = Annotated[
    Texts,
    slice_flag(
        value="COL",
        help="A column to slice by, or its bins (amount:q5, age:18,65), periods (ts:week) or "
        "crossing (sex+race). Repeat it for more.",
    ),
]
Show = Annotated[Texts, _column(help="A column to show beside each row. Repeat it for more.")]
Reference = Annotated[
    Texts,
    slice_flag(value="COL=VALUE", help="The slice that the others of a --by are set against."),
]
Threshold = Annotated[
    Texts,
    class_flag(
        value="T",
        help="Scores from T up are positive. Probabilities default to 0.5. "
        "For each label of a multilabel task: news=0.3,sport=0.6.",
    ),
]
Thresholds = Annotated[
    Texts,
    class_flag(
        value="T",
        help="Where scores are cut: one for all models, one for each in order, or NAME=T.",
    ),
]
Model = Annotated[
    Text,
    model_flag(
        value="COL",
        help="In a table with a row for each case and model, the column that says whose row it "
        "is. --key names the cases' id.",
    ),
]
Baseline = Annotated[
    Text,
    model_flag(value="NAME", help="The model that the others are set against. Default: the first."),
]
Primary = Annotated[
    Text,
    model_flag(
        value="KEY",
        help="The metric of the verdict and the ranking. Default: ROC AUC, or else accuracy.",
    ),
]
Method = Annotated[
    Text,
    interval_flag(
        value="NAME",
        help="An interval method, such as clopper-pearson, delong or bootstrap, for each metric "
        "that has it. The others keep their default. One that no metric has is refused.",
    ),
]
Metrics = Annotated[
    Texts,
    output_flag("--metric", value="KEY", help="Add a metric, such as f2. Repeat it for more."),
]
Every = Annotated[bool, output_flag("--all", help="Show every metric, class and slice.")]
Bins = Annotated[
    int | None, output_flag(value="N", help="The groups of calibration or deciles. Default: 10.")
]
Quantiles = Annotated[
    bool, output_flag("--quantiles", help="Calibration bins of equal size, not equal width.")
]
Require = Annotated[
    Texts,
    requirement_flag(
        value="RULE", help='Such as "recall>=0.8" or "roc_auc.low>0.7". Repeat it for more.'
    ),
]
RequireOfDifferences = Annotated[
    Texts,
    requirement_flag(value="RULE", help='Such as "roc_auc.low>-0.005": no worse, within a margin.'),
]
AllowUnanswered = Annotated[
    Text,
    requirement_flag(
        value="SHARE",
        help="The share of a figure's rows, or of a class, that --missing drop may have dropped "
        "for want of a prediction, score or grade, such as 1%. Default: 0.",
    ),
]
Lang = Annotated[
    str,
    output_flag(
        value="en|zh", help="English (default) or Simplified Chinese. JSON and CSV do not change."
    ),
]
Path = Annotated[
    Text,
    output_flag("-o", "--output", value="PATH", help="Write here; its extension sets the format."),
]


@dataclass(frozen=True)
class Output:
    format: Annotated[
        Text,
        output_flag(value="FORMAT", help="text (default), json, markdown, csv, html or latex."),
    ] = None
    output: Path = None


@dataclass(frozen=True)
class TableOutput:
    format: Annotated[
        Text, output_flag(value="FORMAT", help="text (default), json, markdown or csv.")
    ] = None
    output: Path = None
