"""Finds abnormal blockchain accounts in raw transfers."""

from chainsift._errors import Error, UsageError
from chainsift._loader import core as _loaded
from chainsift._model import Model, load

__version__: str = _loaded.version
__all__ = ["Error", "Model", "UsageError", "load"]
