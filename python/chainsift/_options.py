"""The command line's options as keyword arguments."""

import datetime
import difflib
import inspect
import os
import textwrap
from collections.abc import Callable, Mapping, Sequence
from typing import TypeAlias, TypeVar

from chainsift import _core
from chainsift._errors import UsageError, reworded

Option: TypeAlias = (
    bool | float | str | os.PathLike[str] | datetime.date | Sequence[str] | Mapping[str, str] | None
)

Function = TypeVar("Function", bound=Callable[..., object])

_GROUPS = {
    group: {name.replace("-", "_"): (default, text) for name, default, text in options}
    for group, options in _core.option_groups().items()
}


def _options_of(job: str) -> dict[str, tuple[object, str]]:
    recipe = _GROUPS["recipe"] if job in ("train", "evaluate") else {}
    return _GROUPS[job] | _GROUPS["everywhere"] | _GROUPS["reading"] | recipe


def _as_typed(value: Option) -> str:
    match value:
        case bool():
            return "true" if value else "false"
        case datetime.date():
            return value.isoformat()
        case os.PathLike():
            return os.fspath(value)
        case Mapping():
            return ",".join(f"{key}={item}" for key, item in value.items())
        case list() | tuple():
            return ",".join(map(str, value))
    return str(value)


def flags(job: str, options: Mapping[str, Option]) -> list[tuple[str, str]]:
    """The options as they would be typed. None leaves the default."""
    known = _options_of(job)
    for name in options:
        if name not in known:
            near = difflib.get_close_matches(name, known, n=1)
            caller = "Ledger" if job == "reading" else job
            advice = f"Did you mean `{near[0]}`?" if near else f"See help(chainsift.{caller})"
            raise UsageError(f"{caller} has no option `{name}`. {advice}")
    return [
        (name.replace("_", "-"), _as_typed(value))
        for name, value in options.items()
        if value is not None
    ]


def reading_options(options: Mapping[str, Option]) -> list[str]:
    return [name for name in _GROUPS["reading"] if options.get(name) is not None]


def takes_options(job: str) -> Callable[[Function], Function]:
    """Shows a job's options in help() and to a notebook's completion."""

    def describe(function: Function) -> Function:
        signature = inspect.signature(function)
        parameters = list(signature.parameters.values())[:-1]
        lines = []
        for name, (default, text) in _options_of(job).items():
            lines.append(textwrap.fill(f"{name}: {reworded(text)}", 96, subsequent_indent="    "))
            if name not in signature.parameters:
                # A method sets some parts of its recipe, so those have no one default.
                shown = default if name in _GROUPS[job] and default else None
                kind = inspect.Parameter.KEYWORD_ONLY
                parameters.append(inspect.Parameter(name, kind, default=shown))
        function.__dict__["__signature__"] = signature.replace(parameters=parameters)
        options = textwrap.indent("\n".join(lines), "    ")
        function.__doc__ = f"{inspect.getdoc(function) or ''}\n\nOptions:\n{options}"
        return function

    return describe
