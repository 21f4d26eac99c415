import doctest
import inspect
import re

import pytest
from matplotlib import pyplot

import truepos
from truepos import compat

PUBLIC = {name: getattr(compat, name) for name in compat.__all__} | {"scorer": truepos.scorer}
METHODS = {
    f"{name}.{member}": getattr(thing, member)
    for name, thing in PUBLIC.items()
    if name.endswith("Display")
    for member in dir(thing)
    if member[0] != "_"
}
DOCUMENTED = PUBLIC | METHODS


@pytest.mark.parametrize("name", DOCUMENTED)
def test_the_example_runs(name):
    pyplot.switch_backend("agg")
    text = inspect.getdoc(DOCUMENTED[name])
    example = doctest.DocTestParser().get_doctest(text, dict(PUBLIC), name, None, 0)
    failed, attempted = doctest.DocTestRunner(verbose=False).run(example)
    pyplot.close("all")
    assert attempted and not failed


@pytest.mark.parametrize("name", sorted(DOCUMENTED.keys() - {"UndefinedMetricWarning"}))
def test_every_argument_is_described_and_typed(name):
    thing = DOCUMENTED[name]
    text, parameters = inspect.getdoc(thing), inspect.signature(thing).parameters
    described = text.partition("Args:\n")[2].partition("\n\n")[0]
    names = re.findall(r"^    \**(\w+):", described, re.MULTILINE)
    assert names == [n for n in parameters if n != "self"]
    assert {key for key, each in parameters.items() if each.annotation == "Any"} <= {"kwargs"}
    assert inspect.isclass(thing) or ("\nReturns:\n" in text and "\nRaises:\n" in text)
