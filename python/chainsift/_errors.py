"""The exceptions."""

from typing import Self


class Error(Exception):
    """The input or the run failed. The message says what to do."""

    __module__ = "chainsift"

    @classmethod
    def from_core(cls, message: str) -> Self:
        return cls(message)


class UsageError(Error, ValueError):
    """The request itself is wrong: an unknown name, or a value out of bounds."""

    __module__ = "chainsift"
