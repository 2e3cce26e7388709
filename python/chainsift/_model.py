"""Models, and the jobs that make and use them."""

import os
from collections.abc import Sequence
from typing import Any

import pyarrow as pa

from chainsift import _core
from chainsift._accounts import address_text
from chainsift._ledger import Accounts, Ledger, Transfers, inputs_of, request
from chainsift._options import Option, takes_options
from chainsift._paths import Path, output_path, path_text
from chainsift._results import Explanation, Trace, figures


class Model:
    """What `train` and `load` give. It never changes, so threads may share it."""

    def __init__(self, native: _core.Model, held_out: pa.Table | None = None) -> None:
        if not isinstance(native, _core.Model):
            raise TypeError("a Model comes from chainsift.train or chainsift.load")
        self._native = native
        self._inputs: list[str] = []
        self._builtin = False
        self.held_out = held_out
        """Its figures on the labels that `train` held out. A model file does not keep them."""

    @staticmethod
    def builtin() -> "Model":
        """The built-in Ethereum model."""
        model = Model(_core.Model.builtin())
        model._builtin = True
        return model

    @staticmethod
    def from_bytes(data: bytes) -> "Model":
        """The model that `to_bytes` gave, or that a model file holds."""
        return Model(_core.Model.from_bytes(bytes(data)))

    @property
    def method(self) -> str:
        return self._native.method

    @property
    def threshold(self) -> float:
        """The score above which it flags."""
        return _core.threshold_score(self._native)

    @takes_options("score")
    def score(
        self,
        transfers: Transfers,
        labels: Accounts | None = None,
        accounts: Accounts | None = None,
        **options: Option,
    ) -> pa.Table:
        """A row for each account, riskiest first. See `chainsift.score`."""
        return score(transfers, labels, accounts, model=self, **options)

    @takes_options("explain")
    def explain(
        self,
        address: str | int,
        transfers: Transfers,
        labels: Accounts | None = None,
        **options: Option,
    ) -> Explanation:
        """One account's score, reasons, history and exposure. See `chainsift.explain`."""
        return explain(address, transfers, labels, model=self, **options)

    def save(self, path: Path) -> None:
        """Writes the model file, which the command line reads too."""
        self._native.save(output_path(path, self._inputs))

    def to_bytes(self) -> bytes:
        """The content of the model file."""
        return self._native.to_bytes()

    def __reduce__(self) -> tuple[Any, ...]:
        if self._builtin:
            return Model.builtin, ()
        return Model.from_bytes, (self.to_bytes(),), {"held_out": self.held_out}

    def __repr__(self) -> str:
        return f"<Model: {self.method}, flags scores above {self.threshold:.3f}>"


def _with_model(made: _core.Request, model: Model | Path | None) -> _core.Request:
    # Left out, the built-in model is chosen, and only for a ledger that it suits.
    if isinstance(model, Model):
        if not model._builtin:
            made.set_model(model._native)
    elif model is not None:
        made.model_path = path_text(model)
    return made


def load(path: Path) -> Model:
    """Reads a model file."""
    return Model(_core.Model.load(path_text(path)))


@takes_options("train")
def train(
    transfers: Transfers,
    labels: Accounts | None = None,
    method: str | None = None,
    **options: Option,
) -> Model:
    """Learns from labelled accounts.

    `transfers` is a path, a table, a list of those, or a Ledger. `labels` is a path, a table with
    address and label, a mapping from address to label, or a list of abnormal addresses.
    """
    made = request("train", transfers, labels, {"method": method} | options)
    native, report = _core.train(made)
    model = Model(native, figures(report) if report else None)
    model._inputs = inputs_of(made, transfers)
    return model


@takes_options("score")
def score(
    transfers: Transfers,
    labels: Accounts | None = None,
    accounts: Accounts | None = None,
    *,
    model: Model | Path | None = None,
    **options: Option,
) -> pa.Table:
    """A row for each account, or for each of `accounts`, riskiest first.

    Labelled accounts are listed or cleared, and inform the model. With no `model`, the built-in
    Ethereum model is used; "none" only screens against the labels.
    """
    return _core.score(_with_model(request("score", transfers, labels, options, accounts), model))


@takes_options("evaluate")
def evaluate(
    transfers: Transfers,
    labels: Accounts,
    method: str | Sequence[str] | None = None,
    **options: Option,
) -> pa.Table:
    """Measures methods on labels that they did not learn from. A row for each method."""
    if isinstance(report := options.get("report"), str | os.PathLike):
        read_before = transfers._inputs if isinstance(transfers, Ledger) else []
        options["report"] = output_path(report, read_before)
    made = request("evaluate", transfers, labels, {"method": method} | options)
    return figures(_core.evaluate(made))


@takes_options("features")
def features(
    transfers: Transfers, *, model: Model | Path | None = None, **options: Option
) -> pa.Table:
    """Each account's features: the named families, or all that `model` reads."""
    made = _with_model(request("features", transfers, None, options), model)
    if isinstance(model, Model):
        made.set_model(model._native)
    return _core.features(made)


@takes_options("explain")
def explain(
    address: str | int,
    transfers: Transfers,
    labels: Accounts | None = None,
    *,
    model: Model | Path | None = None,
    **options: Option,
) -> Explanation:
    """One account's score, reasons, history, counterparties and exposure to the labelled ones."""
    address = address_text(address)
    made = _with_model(request("explain", transfers, labels, options), model)
    return Explanation(_core.explain(address, made), inputs_of(made, transfers))


@takes_options("trace")
def trace(
    address: str | int, transfers: Transfers, labels: Accounts | None = None, **options: Option
) -> Trace:
    """Follows an account's funds forward or back. It stops at labelled services."""
    address = address_text(address)
    made = request("trace", transfers, labels, options)
    return Trace(_core.trace(address, made), inputs_of(made, transfers))
