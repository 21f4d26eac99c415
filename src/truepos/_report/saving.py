"""Writes an output whole or not at all, and never over an input."""

from __future__ import annotations

import os
import shutil
from collections.abc import Iterable
from pathlib import Path

from truepos._errors import InputError, quote

Content = str | bytes | Iterable[str]


def check_target(path: str | os.PathLike[str], inputs: Iterable[str] = ()) -> Path:
    """The file that `path` stands for, if it may be written."""
    target, name = Path(path).expanduser(), quote(os.fspath(path))
    if target.is_dir():
        raise InputError(f"{name} is a folder. Give the name of a file to write.")
    if not target.parent.is_dir():
        raise InputError(f"The folder of {name} does not exist. Make it, or choose another.")
    if target.exists() and any(Path(p).exists() and target.samefile(p) for p in inputs):
        raise InputError(f"{name} is an input, and would be lost. Write to another file.")
    return target


def save(path: str | os.PathLike[str], content: Content, inputs: Iterable[str] = ()) -> None:
    target = check_target(path, inputs)
    try:
        if target.exists() and not target.is_file():
            # A pipe or device, such as /dev/stdout, cannot be replaced.
            _write(target, content, "wb")
        else:
            _replace(target.resolve(), content)
    except BrokenPipeError:
        raise
    except OSError as error:
        raise InputError(
            f"Could not write {quote(os.fspath(path))}: {error.strerror}. "
            "Free some space, or choose another place."
        ) from None


def _replace(target: Path, content: Content) -> None:
    draft = target.with_name(f".truepos-{os.urandom(8).hex()}.tmp")
    try:
        _write(draft, content, "xb")
        if target.exists():
            shutil.copymode(target, draft)
        draft.replace(target)
    finally:
        draft.unlink(missing_ok=True)


def _write(path: Path, content: Content, mode: str) -> None:
    with path.open(mode) as file:
        for part in [content] if isinstance(content, str | bytes) else content:
            file.write(part if isinstance(part, bytes) else part.encode(errors="backslashreplace"))
