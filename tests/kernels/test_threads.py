"""The choice of threads, and calls from several threads and processes."""

import multiprocessing
import os
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from support.kernels import assert_same, compiled, needs_compiled

from truepos._errors import InputError
from truepos._kernels import thread_count, twins
from truepos._kernels.threads import in_threads


def results(backend, rows=140_000):
    rng = np.random.default_rng(0)
    codes, scores, weights = rng.integers(0, 2, rows), rng.random((rows, 2)), rng.random(rows)
    case = codes == 1, scores[:, 0].round(5), weights
    return (
        backend.count_scores(*case),
        backend.rank_scores(case[1]),
        backend.precision_area(*case),
        backend.roc_area(*case),
        backend.roc_areas_by_class(codes, scores),
        backend.count_integer_pairs(np.tile(codes, 20), np.tile(codes[::-1], 20), None),
    )


@pytest.fixture(scope="module")
def expected():
    return results(twins)


@pytest.mark.parametrize(("setting", "threads"), [("", 3), ("1", 1), (" 2 ", 2), ("64", 3)])
def test_the_setting_can_only_lower_the_allowed_processors(monkeypatch, setting, threads):
    monkeypatch.setattr(os, "sched_getaffinity", lambda _: {0, 4, 5}, raising=False)
    monkeypatch.setenv("TRUEPOS_THREADS", setting)
    assert thread_count() == threads


@pytest.mark.parametrize("setting", ["0", "-1", "1.5", "many"])
def test_a_setting_that_is_no_number_of_threads_is_refused(monkeypatch, setting):
    monkeypatch.setenv("TRUEPOS_THREADS", setting)
    with pytest.raises(InputError, match="TRUEPOS_THREADS"):
        thread_count()


def test_results_come_in_order_and_an_error_in_any_thread_is_raised(monkeypatch):
    monkeypatch.setattr("truepos._kernels.threads.thread_count", lambda: 3)
    assert in_threads(lambda index: -index, [5, 0, 7, 2]) == [-5, 0, -7, -2]
    for failing in range(6):
        with pytest.raises(ZeroDivisionError):
            in_threads(lambda index, failing=failing: 1 / (index - failing), range(6))


def test_work_within_threads_starts_none_until_the_other_processors_are_free(monkeypatch):
    monkeypatch.setattr("truepos._kernels.threads.usable_processors", lambda: 2)
    monkeypatch.delenv("TRUEPOS_THREADS", raising=False)
    both_started = threading.Barrier(2)

    def allowed(_):
        both_started.wait(60)
        count = thread_count()
        both_started.wait(60)
        return count

    assert in_threads(allowed, range(4)) == [1, 1, 2, 2]
    assert thread_count() == 2


@needs_compiled
def test_small_input_asks_for_no_threads(monkeypatch):
    monkeypatch.setattr(compiled, "thread_count", lambda: pytest.fail("asked for threads"))
    assert_same(results(compiled, 5_000), results(twins, 5_000))


@needs_compiled
@pytest.mark.parametrize("threads", [1, 2, 3, 16])
def test_any_number_of_threads_gives_the_same_results(monkeypatch, expected, threads):
    monkeypatch.setattr(compiled, "_at_most", lambda _: threads)
    assert_same(results(compiled), expected)
    assert_same(results(compiled, 5), results(twins, 5))


@needs_compiled
def test_several_threads_can_call_at_once(expected):
    with ThreadPoolExecutor(4) as pool:
        for found in pool.map(results, [compiled] * 4):
            assert_same(found, expected)


@needs_compiled
def test_other_threads_run_during_a_sort():
    scores = np.random.default_rng(0).random(500_000)
    positive, go, ran = scores > 0.5, threading.Event(), threading.Event()
    other = threading.Thread(target=lambda: go.wait() and ran.set())
    interval = sys.getswitchinterval()
    sys.setswitchinterval(1000)  # Now only code that lets go of the GIL gives the other a turn.
    try:
        other.start()
        go.set()
        assert any(compiled.roc_area(positive, scores) and ran.is_set() for _ in range(200))
    finally:
        sys.setswitchinterval(interval)
        other.join()


@needs_compiled
@pytest.mark.skipif(not hasattr(os, "fork"), reason="this system cannot fork")
@pytest.mark.filterwarnings("ignore:.*fork")
def test_a_forked_child_can_use_threads_after_its_parent_did(expected):
    def check():
        assert_same(results(compiled), expected)

    check()
    child = multiprocessing.get_context("fork").Process(target=check, daemon=True)
    child.start()
    child.join(60)
    assert child.exitcode == 0
