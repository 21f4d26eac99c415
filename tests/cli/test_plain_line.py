"""A plain command line is read without Typer's parser, and must mean the same."""

import inspect
import subprocess
import sys

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from truepos._cli.app import COMMANDS, _command, application
from truepos._cli.plain_line import plain_values

VALUES = ["a.csv", "x=1", "0.5", "-1", "--all", "-", "--", "", " é ", "7"]


@pytest.mark.parametrize("name", COMMANDS)
def test_what_is_read_is_what_typer_reads(name):
    command = application([name]).commands[name]
    flags = list(inspect.signature(_command(name)).parameters.values())
    spellings = [own for flag in command.params for own in flag.opts if own[0] == "-"]
    flag, value = st.sampled_from([*spellings, "--help", "--tru"]), st.sampled_from(VALUES)
    part = st.tuples(flag, value) | st.tuples(st.tuples(flag, value).map("=".join) | flag | value)

    @given(st.lists(part, max_size=4))
    @settings(max_examples=60, deadline=None, derandomize=True)
    def check(parts):
        words = [word for own in parts for word in own]
        if (values := plain_values(flags, words)) is None:
            return
        context, expected = values.pop("context", None), command.make_context(name, words).params
        lists = {key: list(own) or None for key, own in expected.items() if type(own) is tuple}
        assert values == expected | lists
        typed = [key for key in context.params if key != "files"] if context else []
        assert typed == [key for key in expected if key in typed]

    check()


def test_a_plain_report_loads_neither_pydantic_nor_scipy(tmp_path):
    path = tmp_path / "rows.csv"
    path.write_text("truth,score\n" + "1,0.9\n0,0.2\n1,0.4\n0,0.6\n" * 30)
    code = (
        "import sys; from truepos._cli import main; "
        "sys.exit(main() or sorted({'pydantic', 'scipy', 'pandas'} & set(sys.modules)) or 0)"
    )
    line = [sys.executable, "-c", code, "report", path, "--truth", "truth", "--score=score"]
    done = subprocess.run(line, capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stderr
