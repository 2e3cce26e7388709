"""The command line's options as keyword arguments."""

import datetime
import difflib
import inspect
import os
import textwrap
from collections.abc import Callable, Iterable, Mapping
from typing import Any, TypeAlias, TypeVar

from chainsift import _core
from chainsift._errors import UsageError, reworded
from chainsift._paths import Path, path_text

Option: TypeAlias = bool | float | Path | datetime.date | Iterable[str] | Mapping[str, Any] | None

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
        case float() if value.is_integer():
            return str(int(value))  # Such as work=1e6.
        case str():
            return value
        case os.PathLike():
            return path_text(value)
        case Mapping():
            pairs = [f"{key}={'' if item is None else item}" for key, item in value.items()]
            if unfit := [pair for pair in pairs if "," in pair]:
                raise UsageError(f"a column's name cannot hold a comma here; rename {unfit[0]!r}")
            return ",".join(pairs)
        case set() | frozenset():
            return ",".join(sorted(map(str, value)))  # The same in every run.
        case Iterable():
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
        # Spelt out, the types would fill the screen.
        parameters = [p.replace(annotation=p.empty) for p in signature.parameters.values()][:-1]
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
