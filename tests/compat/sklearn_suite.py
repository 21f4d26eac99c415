"""A pytest plugin that runs scikit-learn's own metric tests on truepos.compat.

.ci/sklearn-suite loads it. Only the wording of messages is excused: `match=` is dropped from
`pytest.raises` and `pytest.warns`, which still check the kind of error or warning.
"""

import inspect

import pytest
import sklearn.metrics

from truepos import compat

LEAST_SHARE_PASSING = 0.99
LEAST_PASSING = 2_250

_WORDING = "compares a warning's text with scikit-learn's own"
KNOWN_FAILURES = {
    "test_classification_report_zero_division_warning[warn]": _WORDING,
    "test_fscore_warnings[warn]": _WORDING,
    "test_precision_warnings[warn]": _WORDING,
    "test_prf_warnings": _WORDING,
    "test_recall_warnings[warn]": _WORDING,
    "test_confusion_matrix_dtype": "expects a total past int64 to wrap round to -2",
}
FUNCTIONS = dict(inspect.getmembers(compat, inspect.isfunction))


def _ignoring_wording(check):
    def lenient(*arguments, match=None, **options):
        return check(*arguments, **options)

    return lenient


def pytest_configure(config):
    patch = pytest.MonkeyPatch()
    config.add_cleanup(patch.undo)
    for name, function in FUNCTIONS.items():
        patch.setattr(sklearn.metrics, name, function)
    for name in ("raises", "warns"):
        patch.setattr(pytest, name, _ignoring_wording(getattr(pytest, name)))


def pytest_collection_modifyitems(items):
    for module in {item.module for item in items}:
        used = FUNCTIONS.keys() & vars(module).keys()
        if not used or any(getattr(module, name) is not FUNCTIONS[name] for name in used):
            raise pytest.UsageError(f"{module.__name__} is not testing truepos.compat")
    if unknown := KNOWN_FAILURES.keys() - {item.name for item in items}:
        raise pytest.UsageError(f"These known failures no longer exist: {sorted(unknown)}")
    for item in items:
        if reason := KNOWN_FAILURES.get(item.name):
            item.add_marker(pytest.mark.xfail(reason=reason, raises=AssertionError, strict=True))


def pytest_sessionfinish(session):
    reporter = session.config.pluginmanager.get_plugin("terminalreporter")
    passed, excused = (len(reporter.stats.get(kind, [])) for kind in ("passed", "xfailed"))
    if passed < max(LEAST_PASSING, LEAST_SHARE_PASSING * (passed + excused)):
        reporter.write_line(f"\nToo few tests passed: {passed}", red=True)
        session.exitstatus = pytest.ExitCode.TESTS_FAILED
