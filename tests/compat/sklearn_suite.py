"""A pytest plugin that runs scikit-learn's own metric and display tests on truepos.compat.

.ci/sklearn-suite loads it. Only the wording of messages is excused: `match=` is dropped from
`pytest.raises` and `pytest.warns`, which still check the kind of error or warning. A test counts
only if it calls truepos; many in these files are about regression or private helpers.
"""

import inspect
from collections import Counter
from functools import wraps

import pytest
import sklearn.metrics

from truepos import compat

LEAST_PASSING = 2_250

_WORDING = "compares a warning's text with scikit-learn's own"
_PRIVATE = "calls a private method of scikit-learn's display"
KNOWN_FAILURES = {
    "test_classification_report_zero_division_warning[warn]": _WORDING,
    "test_fscore_warnings[warn]": _WORDING,
    "test_precision_warnings[warn]": _WORDING,
    "test_prf_warnings": _WORDING,
    "test_recall_warnings[warn]": _WORDING,
    "test_confusion_matrix_dtype": "expects a total past int64 to wrap round to -2",
    "test_display_validate_plot_params[PrecisionRecallDisplay-display_args0]": _PRIVATE,
    "test_display_validate_plot_params[RocCurveDisplay-display_args1]": _PRIVATE,
}
FUNCTIONS = dict(inspect.getmembers(compat, inspect.isfunction))
DISPLAYS = {name: getattr(compat, name) for name in compat.__all__ if name.endswith("Display")}
# Tests of other displays, whose drawing takes time and cannot count.
_OTHER_DISPLAYS = ("CalibrationDisplay", "DetCurveDisplay", "PredictionErrorDisplay")

_calls = Counter()
_outcomes = Counter()


def _ignoring_wording(check):
    def lenient(*arguments, match=None, **options):
        return check(*arguments, **options)

    return lenient


def _counted(function):
    @wraps(function)
    def counted(*arguments, **options):
        _calls["in this test"] += 1
        return function(*arguments, **options)

    return counted


def pytest_configure(config):
    patch = pytest.MonkeyPatch()
    config.add_cleanup(patch.undo)
    for name, function in FUNCTIONS.items():
        # Swapped in both, so that pickle finds the function under its own name.
        patch.setattr(compat, name, _counted(function))
        patch.setattr(sklearn.metrics, name, getattr(compat, name))
        if name.startswith("d2_"):  # The tests import these from their private module.
            patch.setattr(sklearn.metrics._classification, name, getattr(compat, name))
    for name, display in DISPLAYS.items():
        patch.setattr(sklearn.metrics, name, display)
        for member, method in list(vars(display).items()):
            if isinstance(method, classmethod):
                patch.setattr(display, member, classmethod(_counted(method.__func__)))
        patch.setattr(display, "__init__", _counted(display.__init__))
    for name in ("raises", "warns"):
        patch.setattr(pytest, name, _ignoring_wording(getattr(pytest, name)))


def pytest_collection_modifyitems(items):
    for module in {item.module for item in items}:
        used = {*FUNCTIONS, *DISPLAYS} & vars(module).keys()
        if not used or any(getattr(module, name) is not getattr(compat, name) for name in used):
            raise pytest.UsageError(f"{module.__name__} is not testing truepos.compat")
    if unknown := KNOWN_FAILURES.keys() - {item.name for item in items}:
        raise pytest.UsageError(f"These known failures no longer exist: {sorted(unknown)}")
    items[:] = [item for item in items if not any(name in item.name for name in _OTHER_DISPLAYS)]
    for item in items:
        if reason := KNOWN_FAILURES.get(item.name):
            raises = AttributeError if reason == _PRIVATE else AssertionError
            item.add_marker(pytest.mark.xfail(reason=reason, raises=raises, strict=True))


def pytest_runtest_logstart():
    _calls.clear()


def pytest_runtest_logreport(report):
    if report.when == "call" and (not report.skipped or hasattr(report, "wasxfail")):
        _outcomes[report.passed if _calls else None] += 1


def pytest_sessionfinish(session):
    if _outcomes[True] < LEAST_PASSING:
        session.exitstatus = pytest.ExitCode.TESTS_FAILED


def pytest_terminal_summary(terminalreporter):
    passed = _outcomes[True]
    terminalreporter.write_line(
        f"{passed:,} of the {passed + _outcomes[False]:,} tests that call truepos pass "
        f"(at least {LEAST_PASSING:,} must). {_outcomes[None]:,} more ran without calling it.",
        red=passed < LEAST_PASSING,
    )
