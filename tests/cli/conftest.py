import shutil

import pandas as pd
import pytest

from truepos._cli.demo import DATA


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    """Every test runs in a folder of its own that holds demo.csv."""
    shutil.copy(DATA, tmp_path / "demo.csv")
    monkeypatch.chdir(tmp_path)
    return tmp_path


@pytest.fixture(scope="session")
def demo():
    frame = pd.read_csv(DATA)
    return frame.assign(ill=frame.diagnosis == "malignant")
