"""Writes the guides' synthetic data into the current folder: fraud.csv, study.csv, intents.csv."""

import csv
from pathlib import Path

import numpy as np
from numpy.typing import ArrayLike, NDArray

FRAUDS = 600
KEPT_PAYMENTS = 29_940
KEPT_ONE_IN = 10  # so fraud is 600 of 300,000 payments: 0.2%

PATIENTS = 240

MESSAGES = 3000
ACTIONS = ["查询", "开通", "修改", "取消", "续订", "投诉"]
SERVICES = ["会员", "宽带", "套餐", "流量包", "彩铃", "云盘", "副卡", "漫游", "视频包", "语音包"]


def fraud(rng: np.random.Generator) -> dict[str, ArrayLike]:
    """Every fraud and a sample of the good payments. Iceland has no fraud; NA is Namibia."""
    is_fraud = rng.permutation(np.repeat([1, 0], [FRAUDS, KEPT_PAYMENTS]))
    rows = len(is_fraud)
    country = rng.choice(["US", "DE", "BR", "NA", "IS"], rows, p=[0.4, 0.25, 0.2, 0.12, 0.03])
    country[(country == "IS") & (is_fraud == 1)] = "US"
    shared_noise = rng.normal(size=rows)

    def score(separation: float) -> NDArray[np.float64]:
        signal = separation * is_fraud * np.where(country == "NA", 0.7, 1)
        evidence = signal + 0.8 * shared_noise + 0.6 * rng.normal(size=rows)
        log_odds = np.log(0.002 / 0.998) + separation * (evidence - separation / 2)
        return (1 / (1 + np.exp(-log_odds))).clip(1e-6, 1 - 1e-6).round(6)

    return {
        "fraud": is_fraud,
        "weight": np.where(is_fraud, 1, KEPT_ONE_IN),
        "country": country,
        "champion": score(2.6),
        "challenger": score(3.0),
    }


def study(rng: np.random.Generator) -> dict[str, ArrayLike]:
    """Two assays on two to five samples from each patient, whose samples are alike."""
    patient = np.repeat(np.arange(PATIENTS), rng.integers(2, 6, PATIENTS))
    ill = (rng.random(PATIENTS) < 0.35)[patient]
    shared_level = rng.normal(size=PATIENTS)

    def assay(separation: float) -> NDArray[np.float64]:
        level = 0.7 * shared_level + 0.5 * rng.normal(size=PATIENTS)
        reading = separation * ill + level[patient] + 0.5 * rng.normal(size=len(patient))
        return (6 * np.exp(0.5 * reading)).round(1)

    return {
        "patient": [f"P{number + 1:03}" for number in patient],
        "status": np.where(ill, "ill", "well"),
        "standard": assay(1.6),
        "rapid": assay(2.2),
    }


def intents(rng: np.random.Generator) -> dict[str, ArrayLike]:
    """A probability for each of 60 intents. The last intent is never the true one."""
    labels = [action + service for service in SERVICES for action in ACTIONS]
    shares = rng.uniform(1, 4, len(labels) - 1)
    truth = rng.choice(len(shares), MESSAGES, p=shares / shares.sum())
    service, action = np.divmod(np.arange(len(labels)), len(ACTIONS))

    # The model leans to the right service, and takes "renew" for "subscribe" and the reverse.
    same_service = service[:, None] == service
    subscribes = np.isin(action, [ACTIONS.index("开通"), ACTIONS.index("续订")])
    lean = same_service * (1.5 + 1.2 * np.outer(subscribes, subscribes))
    np.fill_diagonal(lean, 4)
    odds = np.exp(2.4 * (lean[truth] + rng.normal(size=(MESSAGES, len(labels)))))
    probabilities = (odds / odds.sum(axis=1, keepdims=True)).round(4)

    columns = {f"p_{label}": probabilities[:, place] for place, label in enumerate(labels)}
    return {"intent": np.array(labels)[truth], **columns}


def main() -> None:
    for make in (fraud, study, intents):
        columns = make(np.random.default_rng(0))
        rows = zip(*(np.asarray(column).tolist() for column in columns.values()), strict=True)
        with Path(f"{make.__name__}.csv").open("w", encoding="utf-8", newline="") as file:
            csv.writer(file, lineterminator="\n").writerows([columns, *rows])


if __name__ == "__main__":
    main()
