"""Finds abnormal blockchain accounts in raw transfers.

>>> model = chainsift.train("transfers.parquet", "labels.csv")
>>> scores = model.score("transfers.parquet")
"""

from chainsift._loader import core as _loaded  # isort: split

from chainsift._errors import Error, UsageError
from chainsift._ledger import Ledger
from chainsift._model import Model, evaluate, explain, features, load, score, trace, train
from chainsift._results import Explanation, Trace

__version__: str = _loaded.version
__all__ = [
    "Error",
    "Explanation",
    "Ledger",
    "Model",
    "Trace",
    "UsageError",
    "evaluate",
    "explain",
    "features",
    "load",
    "score",
    "trace",
    "train",
]
