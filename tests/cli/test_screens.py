"""Whole screens and messages. After a deliberate change, run with TRUEPOS_UPDATE_SNAPSHOTS=1."""

import os
import re
from pathlib import Path

import pytest
from support.cli import DEMO, LOGISTIC, output, run

from truepos._cli.app import COMMANDS, application

SNAPSHOTS = Path(__file__).with_name("snapshots")
MANUAL = Path(__file__).parents[2] / "docs" / "command-line.md"
SCREENS = {
    "demo": ["demo"],
    "all_called_good": ["report --tp 0 --fp 0 --fn 472 --tn 284335"],
    "compare": [f"compare {DEMO} --score naive_bayes --score logistic"],
    "check": [f"check {LOGISTIC} --by nucleus_size --require recall@*>=0.8 --format markdown"],
    "explain": ["explain sensitivity"],
    "messages": [
        "report nowhere.csv",
        "report demo.csv",
        "report demo.csv --truth diagnosis --score logistic",
        f"report {LOGISTIC} -o demo.csv",
        f"threshold {LOGISTIC} --maximize f1 --at-least recall=1 --at-most flagged=10",
    ],
}


@pytest.mark.parametrize("name", SCREENS)
def test_the_screen_is_as_it_was_last_read(name):
    screen = ""
    for line in SCREENS[name]:
        ran = run(line)
        screen += f"$ truepos {line}\n{ran.err}{ran.out}[exit {ran.code}]\n"
    snapshot = SNAPSHOTS / f"{name}.txt"
    if os.environ.get("TRUEPOS_UPDATE_SNAPSHOTS"):
        snapshot.write_text(screen, "utf-8")
    assert screen == snapshot.read_text("utf-8")


@pytest.mark.parametrize("name", COMMANDS)
def test_every_flag_is_in_the_help_and_the_manual(name):
    flags = [flag for p in application().commands[name].params for flag in p.opts if flag[0] == "-"]
    shown, manual = output(name, "--help"), MANUAL.read_text("utf-8")
    assert f"truepos {name}" in manual
    assert [flag for flag in flags if flag not in shown or f"`{flag}" not in manual] == []


@pytest.mark.parametrize("name", ["", *COMMANDS])
def test_the_help_names_no_python_type(name):
    assert not re.search(r"<(bool|str|int|list)", output(name, "--help"))
