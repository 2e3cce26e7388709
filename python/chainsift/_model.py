"""A trained model."""

import os
from collections.abc import Callable

from chainsift import _core


class Model:
    """What `train` and `load` give. It never changes, so threads may share it."""

    def __init__(self, native: _core.Model) -> None:
        self._native = native

    @staticmethod
    def builtin() -> "Model":
        """The built-in Ethereum model."""
        return Model(_core.Model.builtin())

    @staticmethod
    def from_bytes(data: bytes) -> "Model":
        """The model that `to_bytes` gave, or that a model file holds."""
        return Model(_core.Model.from_bytes(bytes(data)))

    @property
    def method(self) -> str:
        return self._native.method

    def save(self, path: str | os.PathLike[str]) -> None:
        """Writes the model file, which the command line reads too."""
        self._native.save(os.fspath(path))

    def to_bytes(self) -> bytes:
        """The content of the model file."""
        return self._native.to_bytes()

    def __reduce__(self) -> tuple[Callable[[bytes], "Model"], tuple[bytes]]:
        return Model.from_bytes, (self.to_bytes(),)


def load(path: str | os.PathLike[str]) -> Model:
    """Reads a model file."""
    return Model(_core.Model.load(os.fspath(path)))
