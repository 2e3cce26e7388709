"""Paths as the compiled module takes them."""

import os
from typing import TypeAlias

from chainsift import _core
from chainsift._errors import UsageError

Path: TypeAlias = str | os.PathLike[str]


def path_text(path: Path) -> str:
    text = os.path.expanduser(os.fsdecode(path))
    if any(c == "\0" or "\ud800" <= c <= "\udfff" for c in text):
        raise UsageError(f"a path must be UTF-8 text with no NUL, not {text!r}")
    return text


def files_read(request: _core.Request) -> list[str]:
    """Absolute, since a notebook may change its folder before it saves."""
    paths = [*request.paths, *request.label_paths, request.model_path]
    return [os.path.abspath(path) for path in paths if os.path.exists(path)]


def output_path(path: Path, inputs: list[str]) -> str:
    """A result may not replace a file that it was made from."""
    text = path_text(path)
    _core.check_output(text, [inputs])
    return text
