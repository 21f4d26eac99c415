"""A command's docstring, as the description and the example of its `--help` and of the manual."""

from __future__ import annotations

import inspect
import textwrap


def description_and_example(docstring: str | None) -> tuple[str, str]:
    """Each paragraph of the description is one line, for the terminal to wrap."""
    description, _, example = inspect.cleandoc(docstring or "").partition("\n\nExample:\n")
    paragraphs = (" ".join(paragraph.split()) for paragraph in description.split("\n\n"))
    return "\n\n".join(paragraphs), textwrap.dedent(example)


def example_text(example: str) -> str:
    """Plain lines, which can be pasted into a shell."""
    setup = "truepos demo --save demo.csv\n" * (" demo.csv" in example)
    return f"\nExample:\n{textwrap.indent(setup + example, '  ')}\n"
