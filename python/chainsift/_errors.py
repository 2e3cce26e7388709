"""The exceptions and the log."""

import logging
import re
from typing import Self


def reworded(message: str) -> str:
    """The core names an option as --base-rate, which here is `base_rate`."""
    return re.sub(
        r"(?<![^\s(])--([a-z][a-z0-9-]*)", lambda name: f"`{name[1].replace('-', '_')}`", message
    )


def log(text: str, narration: bool) -> None:
    level = logging.INFO if narration else logging.WARNING
    logging.getLogger("chainsift").log(level, reworded(text))


class Error(Exception):
    """The input or the run failed. The message says what to do."""

    __module__ = "chainsift"

    @classmethod
    def from_core(cls, message: str) -> Self:
        return cls(reworded(message))


class UsageError(Error, ValueError):
    """The request itself is wrong: an unknown name, or a value out of bounds."""

    __module__ = "chainsift"
