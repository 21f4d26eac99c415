import sys
from types import SimpleNamespace

import numpy as np
import pytest
from sklearn import metrics
from support.optional import needs

import truepos
from truepos import InputError, compat, evaluate

ROWS = 48
rng = np.random.default_rng(0)
TWO, THREE = rng.integers(2, size=ROWS), rng.integers(3, size=ROWS)
# In 64ths, which bfloat16 holds exactly.
RISK = ((TWO * 16 + rng.integers(1, 48, ROWS)) / 64).astype(np.float32)
LOGITS = (np.eye(3)[THREE] + rng.integers(-96, 96, (ROWS, 3)) / 64).astype(np.float32)
WEIGHTS, BEST = rng.integers(1, 5, ROWS).astype(np.float32), LOGITS.argmax(axis=1)
MARKS = rng.integers(2, size=(ROWS, 3))


class DeviceArray:
    """Stands in for `cupy.ndarray`: `get` copies it to the host, and NumPy may not read it."""

    def __init__(self, array):
        self._array, self.ndim, self.shape = np.asarray(array), np.ndim(array), np.shape(array)

    def get(self):
        return self._array.copy()

    def item(self):
        return self._array.item()

    def __len__(self):
        return len(self._array)

    def __array__(self, *args, **kwargs):
        raise TypeError("Implicit conversion to a NumPy array is not allowed.")

    def __dlpack__(self, **options):
        raise BufferError("The array is not on the CPU.")


@pytest.fixture(
    params=[
        pytest.param("torch", marks=needs("torch")),
        pytest.param("jax", marks=needs("jax")),
        "stand-in for cupy",
    ]
)
def tensor(request, monkeypatch):
    """Makes a library's tensor. Fractions are in bfloat16, and in PyTorch have a gradient."""
    if request.param == "torch":
        import torch

        def make(array):
            made = torch.tensor(array)
            return made.bfloat16().requires_grad_() if made.is_floating_point() else made

        return make
    if request.param == "jax":
        import jax

        short = {"f": jax.numpy.bfloat16}
        return lambda a: jax.device_put(np.asarray(a, short.get(np.asarray(a).dtype.kind)))
    monkeypatch.setitem(sys.modules, "cupy", SimpleNamespace(ndarray=DeviceArray))
    return DeviceArray


FORMS = {
    "whole": lambda tensor, array: tensor(array),
    "batches": lambda tensor, array: [tensor(part) for part in np.split(array, [20, 40])],
    "rows": lambda tensor, array: [tensor(row) for row in array],
}


@pytest.fixture(params=FORMS)
def given(request, tensor):
    return lambda array: FORMS[request.param](tensor, array)


def test_every_argument_takes_tensors(given):
    cases = [
        {"y_true": TWO, "y_score": RISK, "sample_weight": WEIGHTS, "unit": np.arange(ROWS) // 2},
        {"y_true": THREE, "y_pred": BEST, "y_score": LOGITS, "by": TWO, "counts": WEIGHTS},
        {"correct": THREE == BEST, "strata": TWO},
    ]
    for values in cases:
        found = evaluate(**{name: given(array) for name, array in values.items()})
        assert found.to_dict() == evaluate(**values).to_dict()


def test_other_calls_take_tensors(given):
    auc = pytest.approx(metrics.roc_auc_score(TWO, RISK))
    diff = truepos.compare(given(TWO), y_score=[given(1 - RISK), given(RISK)])
    assert diff.models["model_2"]["roc_auc"].value == auc
    ev = evaluate("y", y_score="p", data={"y": given(TWO), "p": given(RISK)})
    assert ev["roc_auc"].value == auc
    ev = evaluate(given(THREE), given(BEST), by=[given(TWO), given(MARKS[:, 0])])
    assert ev.to_dict() == evaluate(THREE, BEST, by=[TWO, MARKS[:, 0]]).to_dict()
    [shown] = ev.read_rows([3, 30], {"weight": given(WEIGHTS)})
    assert shown["weight"].tolist() == WEIGHTS[[3, 30]].tolist()
    matrix = truepos.ConfusionMatrix.from_labels(given(THREE), given(BEST), counts=given(WEIGHTS))
    expected = metrics.confusion_matrix(THREE, BEST, sample_weight=WEIGHTS)
    assert matrix.to_numpy().tolist() == expected.tolist()
    assert (
        evaluate(truepos.ScoreCounts.from_scores(given(TWO), given(RISK)))["roc_auc"].value == auc
    )
    chosen = truepos.sample(y_score=given(RISK), size=30)["row"]
    assert chosen.tolist() == truepos.sample(y_score=RISK, size=30)["row"].tolist()


def test_compat_takes_tensors(given):
    for name, arguments in {
        "roc_auc_score": (TWO, RISK),
        "brier_score_loss": (TWO, RISK),
        "matthews_corrcoef": (THREE, BEST),
        "top_k_accuracy_score": (THREE, LOGITS),
        "hamming_loss": (MARKS, MARKS[::-1].copy()),
    }.items():
        found = getattr(compat, name)(*map(given, arguments), sample_weight=given(WEIGHTS))
        assert found == pytest.approx(getattr(metrics, name)(*arguments, sample_weight=WEIGHTS))
    report = compat.classification_report(given(THREE), given(BEST))
    assert report == metrics.classification_report(THREE, BEST)


def test_batches_and_records_of_tensors_are_tables(tensor):
    expected = evaluate(TWO, y_score=RISK)["roc_auc"]
    batches = ({"y": tensor(TWO[at]), "p": tensor(RISK[at])} for at in (slice(9), slice(9, None)))
    records = [{"y": tensor(y), "p": tensor(p)} for y, p in zip(TWO, RISK, strict=True)]
    for data in (batches, records):
        assert evaluate("y", y_score="p", data=data)["roc_auc"].to_dict() == expected.to_dict()
    rows = truepos.Accumulator()
    rows.update(tensor(TWO[1:]), y_score=tensor(RISK[1:]))
    rows.update(tensor(TWO[0]), y_score=tensor(RISK[0]))
    assert rows.compute()["roc_auc"].value == pytest.approx(expected.value)


def test_options_and_a_matrix_may_be_tensors(tensor):
    options = {"pos_label": 0, "threshold": 0.25, "ignore": 2}
    found = evaluate(THREE, y_score=RISK, **{name: tensor(v) for name, v in options.items()})
    assert found.to_dict() == evaluate(THREE, y_score=RISK, **options).to_dict()
    assert truepos.ConfusionMatrix(tensor([[3.0, 1], [2, 4]])).to_numpy().sum() == 10


def test_equal_batches_of_several_classes_are_batches(tensor):
    truth, best = ([tensor(part) for part in np.split(array, 4)] for array in (THREE, BEST))
    accuracy = pytest.approx(metrics.accuracy_score(THREE, BEST))
    assert evaluate(truth, best)["accuracy"].value == accuracy
    assert compat.accuracy_score(truth, best) == accuracy
    assert evaluate(truth, y_score=[tensor(row) for row in LOGITS])["accuracy"].value == accuracy


def test_equal_vectors_of_0_and_1_are_refused_until_an_option_says_what_they_are(tensor):
    truth, risk = ([tensor(part) for part in np.split(array, 4)] for array in (TWO, RISK))
    with pytest.raises(InputError, match=r"pos_label.*multilabel"):
        evaluate(truth, y_score=risk)
    assert evaluate(truth, y_score=risk, pos_label=1).rows == ROWS
    assert evaluate(truth, y_score=risk, task="multilabel").rows == 4
    assert evaluate(TWO, y_score=risk).rows == ROWS
    logits = [tensor(part) for part in np.split(LOGITS[:, :2], 4)]
    assert evaluate(truth, y_score=logits, score_type="logit").rows == ROWS


def test_uneven_batches_go_with_rows_of_scores(tensor):
    truth, logits = FORMS["batches"](tensor, THREE), FORMS["rows"](tensor, LOGITS)
    assert evaluate(truth, y_score=logits).to_dict() == evaluate(THREE, y_score=LOGITS).to_dict()


def test_batches_that_have_lost_a_row_are_refused(tensor):
    truth, short = ([tensor(p) for p in np.split(np.arange(rows), [4, 8])] for rows in (11, 10))
    with pytest.raises(InputError, match=r"11.*10"):
        evaluate(truth, short)


def test_token_logits_in_one_tensor_or_in_batches(tensor):
    truth = np.where(np.arange(ROWS) % 4 == 3, -100, THREE)
    options = {"score_type": "logit", "ignore": -100}

    def flattened(lengths):
        sequences = np.repeat(np.arange(len(lengths)), lengths)
        return evaluate(truth, y_score=LOGITS, unit=sequences, **options).to_dict()

    whole = evaluate(
        tensor(truth.reshape(6, 8)), y_score=tensor(LOGITS.reshape(6, 8, 3)), **options
    )
    batches = evaluate(
        [tensor(truth[:8].reshape(2, 4)), tensor(truth[8:].reshape(5, 8))],
        y_score=[tensor(LOGITS[:8].reshape(2, 4, 3)), tensor(LOGITS[8:].reshape(5, 8, 3))],
        **options,
    )
    assert whole.to_dict() == flattened([8] * 6)
    assert batches.to_dict() == flattened([4] * 2 + [8] * 5)


def test_lists_of_numpy_arrays_are_scalars_batches_sets_or_rows():
    expected = evaluate(THREE, y_score=LOGITS).to_dict()
    for split in (lambda a: [np.array(row) for row in a], lambda a: np.split(a, [20, 40])):
        assert evaluate(split(THREE), y_score=split(LOGITS)).to_dict() == expected
        assert evaluate(split(THREE), split(BEST)).rows == ROWS
    sets = [np.flatnonzero(row) for row in MARKS]
    assert (evaluate(sets, sets).task, evaluate(sets, sets).rows) == ("multilabel", ROWS)
    assert evaluate(list(MARKS), list(MARKS)).task == "multilabel"


@needs("torch")
def test_a_tensor_without_values_is_refused():
    import torch

    with pytest.raises(InputError, match="y_score"):
        evaluate(TWO, y_score=torch.empty(ROWS, device="meta"))


@needs("torch")
def test_probabilities_rounded_to_bfloat16_are_still_probabilities():
    import torch

    chances = torch.tensor(LOGITS).bfloat16().softmax(dim=1)
    expected = -np.log(chances.float().numpy()[np.arange(ROWS), THREE]).mean()
    assert evaluate(THREE, y_score=chances)["log_loss"].value == pytest.approx(expected, abs=2e-3)
    areas = [metrics.roc_auc_score(k == THREE, chances[:, k].float()) for k in range(3)]
    assert compat.roc_auc_score(THREE, chances, multi_class="ovr") == pytest.approx(np.mean(areas))
