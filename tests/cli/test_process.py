"""What only a real process shows: pipes, signals, terminals, encodings and imports."""

import os
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest
from support.cli import LOGISTIC, arguments, start, strict_json, write_csv

import truepos

posix = pytest.mark.skipif(os.name != "posix", reason="needs POSIX pipes and signals")


def test_json_needs_no_heavy_library():
    code = "import sys, truepos._cli as c; c.main(); print(*sys.modules, file=sys.stderr)"
    command = [sys.executable, "-c", code, *arguments(f"report {LOGISTIC} --format json")]
    done = subprocess.run(command, capture_output=True, text=True, check=True)
    assert strict_json(done.stdout)["rows"] == 569
    assert not {"rich", "matplotlib", "jinja2", "scipy", "pandas"} & set(done.stderr.split())


def test_the_version_says_when_the_kernels_are_the_slow_ones():
    out, _ = start("--version", env={"TRUEPOS_KERNELS": "numpy"}, text=True).communicate()
    assert out.startswith(f"truepos {truepos.__version__} (NumPy kernels") and "slower" in out


@posix
def test_a_closed_pipe_is_quiet_and_keeps_the_gates_exit_code():
    reader, writer = os.pipe()
    os.close(reader)
    line = "check --tp 1 --fp 1 --fn 1 --tn 1 --require"
    both = [start(line, rule, stdout=writer) for rule in ("recall>0.1", "recall>0.9")]
    os.close(writer)
    assert [(p.communicate()[1], p.returncode) for p in both] == [(b"", 0), (b"", 1)]


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs /dev/full")
def test_a_full_disk_is_a_message():
    with Path("/dev/full").open("w") as full:
        process = start("explain", stdout=full, text=True)
    _, err = process.communicate()
    assert process.returncode == 2 and err.count("\n") == 1 and "No space left" in err


@posix
@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM])
def test_a_stopped_run_leaves_nothing_behind(folder, stop):
    (spill := folder / "spill").mkdir()
    process = start("report - -o a.json", stdin=subprocess.PIPE, env={"TMPDIR": str(spill)})
    while not any(spill.glob("*/*")) and process.poll() is None:
        time.sleep(0.02)
    process.send_signal(stop)
    assert process.communicate() == (b"", b"")
    assert process.returncode == 128 + stop
    assert sorted(path.name for path in folder.rglob("*")) == ["demo.csv", "spill"]


@posix
def test_a_file_on_standard_input_is_not_written_over():
    with Path("demo.csv").open() as rows:
        _, err = start("report - -o demo.csv", stdin=rows).communicate()
    assert b"is an input" in err


def test_an_ascii_terminal_gets_escapes_and_valid_json():
    write_csv("a.csv", y=["退款", "é", "😀"], p=["退款", "é", "é"])
    line, env = "report a.csv --truth y --pred p --format", {"PYTHONIOENCODING": "ascii"}
    text, as_json = (start(line, name, env=env) for name in ("text", "json"))
    assert "\\u9000\\u6b3e" in text.communicate()[0].decode("ascii")
    assert strict_json(as_json.communicate()[0].decode("ascii"))["labels"] == ["é", "退款", "😀"]


@posix
def test_the_progress_bar_shows_on_a_terminal_only():
    code = "import truepos._cli as c, truepos._cli.bar as b; b.QUIET_SECONDS = 0; c.main()"
    command = [sys.executable, "-c", code, *arguments(f"report {LOGISTIC} --format json")]
    screen, terminal = os.openpty()
    options = {"stdout": subprocess.PIPE, "env": os.environ | {"TERM": "xterm"}, "check": True}
    shown = subprocess.run(command, stderr=terminal, **options)
    assert b"569 rows" in os.read(screen, 2**16) and strict_json(shown.stdout)["rows"] == 569
    assert b"569" not in subprocess.run(command, stderr=subprocess.PIPE, **options).stderr
    os.close(screen)
    os.close(terminal)


@pytest.mark.parametrize("name", ["csv", "markdown"])
def test_redirected_data_keep_their_letters_whatever_the_code_page(name):
    write_csv("a.csv", y=["≥50", "猫", "≥50"], p=["≥50", "猫", "猫"])
    line, env = "report a.csv --truth y --pred p --format", {"PYTHONIOENCODING": "cp1252"}
    written = start(line, name, env=env).communicate()[0].decode("utf-8")
    assert "猫" in written and "≥50" in written


def test_a_small_report_loads_neither_pydantic_nor_scipy(tmp_path):
    path = tmp_path / "rows.csv"
    path.write_text("truth,score\n" + "1,0.9\n0,0.2\n1,0.4\n0,0.6\n" * 30)
    code = (
        "import sys; from truepos._cli import main; "
        "sys.exit(main() or sorted({'pydantic', 'scipy', 'pandas'} & set(sys.modules)) or 0)"
    )
    line = [sys.executable, "-c", code, "report", path, "--truth", "truth", "--score=score"]
    done = subprocess.run(line, capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stderr


def test_a_note_is_said_once_where_both_streams_go_to_one_place():
    note = b"No threshold was given"
    merged, _ = start(f"report {LOGISTIC}", stderr=subprocess.STDOUT).communicate()
    out, err = start(f"report {LOGISTIC}").communicate()
    assert (merged.count(note), out.count(note), err.count(note)) == (1, 1, 1)
