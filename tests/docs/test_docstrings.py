"""Every public name explains itself, and its example runs."""

import doctest
import inspect
import pydoc
import re
from pathlib import Path
from runpy import run_path

import pytest
from matplotlib import pyplot

import truepos
from truepos import compat, metrics

REFERENCE = run_path(str(Path(__file__).parents[2] / "docs" / "make_python.py"))
ENTRIES = REFERENCE["entries"]()
DROP_IN = {name: getattr(compat, name) for name in compat.__all__}
DISPLAYS = {
    f"{name}.{member}": getattr(thing, member)
    for name, thing in DROP_IN.items()
    if name.endswith("Display")
    for member in dir(thing)
    if member[0] != "_"
}
RECORDS = {
    f"metrics.{name}": thing
    for name in metrics.__all__
    if isinstance(thing := getattr(metrics, name), metrics.Metric)
}
DOCUMENTED = ENTRIES | DROP_IN | DISPLAYS | RECORDS
CALLED = [
    name
    for name, thing in DOCUMENTED.items()
    if (callable(thing) and inspect.isroutine(thing))
    or thing in REFERENCE["CONSTRUCTED"]
    or (name in DROP_IN and name != "UndefinedMetricWarning")
]


@pytest.mark.parametrize("name", DOCUMENTED)
def test_the_example_runs(name, tmp_path, monkeypatch):
    thing, (owner, _, member) = DOCUMENTED[name], name.rpartition(".")
    text = inspect.getdoc(thing)
    assert text
    if not callable(thing) and "Example:" not in text:
        # A property may be shown in its class's example.
        assert re.search(rf">>> .*\.{member}\b", inspect.getdoc(DOCUMENTED[owner]))
        return
    monkeypatch.chdir(tmp_path)
    pyplot.switch_backend("agg")
    known = dict(DROP_IN) if name in DROP_IN | DISPLAYS else {}
    example = doctest.DocTestParser().get_doctest(text, known, name, None, 0)
    failed, attempted = doctest.DocTestRunner(verbose=False).run(example)
    pyplot.close("all")
    assert attempted and not failed


@pytest.mark.parametrize("name", CALLED)
def test_every_argument_is_described_and_typed(name):
    thing = DOCUMENTED[name]
    text, signature = inspect.getdoc(thing), inspect.signature(thing)
    taken = {key: each for key, each in signature.parameters.items() if key != "self"}
    described = text.partition("Args:\n")[2].partition("\n\n")[0]
    # compare describes only what differs from evaluate.
    shared = inspect.signature(truepos.evaluate).parameters if name == "compare" else ()
    names = re.findall(r"^    \**(\w+):", described, re.MULTILINE)
    assert names == [key for key in taken if key in names or key not in shared]
    for each in taken.values():
        assert each.annotation is not each.empty
        assert each.kind is each.VAR_KEYWORD or "Any" not in each.annotation.split(" | ")
    if not inspect.isclass(thing):
        assert "\nReturns:\n" in text or signature.return_annotation == "None"
        assert "\nRaises:\n" in text or not taken


@pytest.mark.parametrize("name", RECORDS)
def test_help_explains_the_metric_and_not_its_class(name):
    metric = RECORDS[name]
    shown = pydoc.render_doc(metric, renderer=pydoc.plaintext)
    assert shown.splitlines()[0].endswith(" Metric in module truepos.metrics")
    assert metric.description in shown and metric.formula in shown
    assert "._" not in shown
