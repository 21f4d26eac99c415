"""Runs the command line, in this process where that will do."""

import csv
import io
import json
import os
import shlex
import subprocess
import sys
from contextlib import redirect_stderr, redirect_stdout
from typing import NamedTuple

from truepos._cli import main

DEMO = "demo.csv --truth diagnosis --positive malignant"
LOGISTIC = f"{DEMO} --score logistic"
HOSTILE = ["\x1b[31mred", "[bold]x[/]", "a|b", "<img src=x>", "=1+1", "\u202eevil", "退款"]


class Ran(NamedTuple):
    code: int
    out: str
    err: str


def arguments(line, *more):
    return [*shlex.split(line), *map(str, more)]


def run(line, *more):
    with redirect_stdout(io.StringIO()) as out, redirect_stderr(io.StringIO()) as err:
        code = main(arguments(line, *more))
    assert "fault in truepos" not in err.getvalue(), err.getvalue()
    return Ran(code, out.getvalue(), err.getvalue())


def output(line, *more):
    ran = run(line, *more)
    assert ran.code == 0, ran.err
    return ran.out


def refusal(line, *more):
    ran = run(line, *more)
    assert (ran.code, ran.out) == (2, ""), ran
    return ran.err.splitlines()[-1].removeprefix("error: ")


def strict_json(text):
    def refuse(constant):
        raise AssertionError(f"{constant} is not JSON")

    return json.loads(text, parse_constant=refuse)


def document(line, *more):
    return strict_json(output(line, *more, "--format", "json"))


def records(text):
    return list(csv.DictReader(io.StringIO(text)))


def values(part):
    return {key: found["value"] for key, found in part["metrics"].items()}


def write_csv(path, **columns):
    with open(path, "w", newline="", encoding="utf-8") as file:  # noqa: PTH123
        csv.writer(file).writerows([columns, *zip(*columns.values(), strict=True)])


def start(line, *more, env=None, **streams):
    streams = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE} | streams
    command = [sys.executable, "-m", "truepos", *arguments(line, *more)]
    return subprocess.Popen(command, env=os.environ | (env or {}), **streams)
