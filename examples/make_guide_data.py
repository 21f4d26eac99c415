"""Writes the guides' synthetic data into the current folder, a CSV file for each guide."""

import csv
from pathlib import Path

import numpy as np
from numpy.typing import ArrayLike, NDArray

FRAUDS = 600
KEPT_PAYMENTS = 29_940
KEPT_ONE_IN = 10  # so fraud is 600 of 300,000 payments: 0.2%

PATIENTS = 240
APPLICANTS = 6000

MESSAGES = 3000
SIGNUPS = 20_000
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


def hiring(rng: np.random.Generator) -> dict[str, ArrayLike]:
    """A screening model that marks down one group, whose applicants are as able as the others."""
    group = rng.choice(["A", "B", "C"], APPLICANTS, p=[0.55, 0.3, 0.15])
    qualified = rng.random(APPLICANTS) < 0.35
    log_odds = 2 * (2 * qualified + rng.normal(size=APPLICANTS) - 1) - 0.62 - (group == "C")
    return {"group": group, "qualified": qualified * 1, "score": _probability(log_odds)}


def loans(rng: np.random.Generator) -> dict[str, ArrayLike]:
    """A default model that is right for its time. Later borrowers are riskier than it says."""
    sample = np.repeat(["train", "test", "later"], [12_000, 4000, 4000])
    later = sample == "later"
    log_odds = rng.normal(-3.2 + 0.45 * later, 1.1)
    default = rng.random(len(sample)) < _probability(log_odds + 0.4 * later)
    risk = _probability(log_odds)
    grade = np.array(list("ABCD"))[np.digitize(risk, [0.02, 0.05, 0.12])]
    return {"sample": sample, "grade": grade, "default": default * 1, "pd": risk}


def orders(rng: np.random.Generator) -> dict[str, ArrayLike]:
    """Twelve weeks of a model of returns, which loses an input at the start of the ninth."""
    day = np.arange(12 * 7).repeat(150)
    returned = rng.random(len(day)) < 0.25
    separation = np.where(day < 8 * 7, 1.8, 1.2)
    log_odds = 1.8 * (separation * returned + rng.normal(size=len(day)) - 0.9) - 1.1
    dates = (np.datetime64("2025-01-06") + day).astype(str)
    return {"day": dates, "returned": returned * 1, "score": _probability(log_odds)}


def signups(rng: np.random.Generator) -> dict[str, ArrayLike]:
    """Two models of who cancels. The first is weak on one group, and a few labels are wrong."""
    country = rng.choice(["BR", "DE", "IN", "JP", "US"], SIGNUPS)
    device = rng.choice(["android", "ios", "web"], SIGNUPS)
    age, plan = rng.integers(18, 71, SIGNUPS), rng.choice(["basic", "plus", "trial"], SIGNUPS)
    cancels = rng.random(SIGNUPS) < np.where(plan == "trial", 0.5, 0.25)
    weak, noise = (country == "BR") & (device == "web") & (age < 35), rng.normal(size=SIGNUPS)

    def score(separation: ArrayLike) -> NDArray[np.float64]:
        evidence = (cancels - 0.5) * separation + 0.95 * noise + 0.3 * rng.normal(size=SIGNUPS)
        return (1 / (1 + np.exp(0.7 - 1.6 * evidence))).round(4)

    return {
        "customer": [f"C{number:05}" for number in rng.permutation(SIGNUPS)],
        "country": country,
        "device": device,
        "age": age,
        "plan": plan,
        "spend": rng.lognormal(3, 0.8, SIGNUPS).round(2),
        "cancelled": (cancels ^ (rng.random(SIGNUPS) < 0.003)).astype(int),
        "current": score(np.where(weak, 0.2, 1.6)),
        "retrained": score(1.6),
    }


def _probability(log_odds: NDArray[np.float64]) -> NDArray[np.float64]:
    return (1 / (1 + np.exp(-log_odds))).round(4)


def main() -> None:
    for make in (fraud, study, intents, hiring, loans, orders, signups):
        columns = make(np.random.default_rng(0))
        rows = zip(*(np.asarray(column).tolist() for column in columns.values()), strict=True)
        with Path(f"{make.__name__}.csv").open("w", encoding="utf-8", newline="") as file:
            csv.writer(file, lineterminator="\n").writerows([columns, *rows])


if __name__ == "__main__":
    main()
