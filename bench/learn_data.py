"""A data set's folder (transfers.parquet, labels.csv with folds) as plain matrices."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl
from learn_driver import Driver
from scipy import sparse


class Data:
    def __init__(self, folder: str) -> None:
        self.name = Path(folder).name
        transfers = pl.read_parquet(Path(folder, "transfers.parquet"), columns=["from", "to"])
        transfers = transfers.cast(pl.String).drop_nulls()
        names = pl.concat([transfers["from"], transfers["to"]]).unique().sort()
        ends = transfers.select(pl.all().cast(pl.Enum(names)).to_physical()).to_numpy().T
        shape = (len(names), len(names))
        self.sent = sparse.csr_matrix((np.ones(len(transfers), "f4"), tuple(ends)), shape)
        self.adjacency = (self.sent + self.sent.T).tocsr()
        labels = pl.read_csv(Path(folder, "labels.csv"), schema_overrides={"address": pl.String})
        labels = labels.join(names.to_frame("address").with_row_index(), on="address").sort("index")
        self.accounts, self.labels, self.folds = labels["index", "label", "fold"].to_numpy().T

    def splits(self) -> Iterator[tuple[Any, Any]]:
        """Masks of the training and test labels."""
        for fold in np.unique(self.folds):
            yield self.folds != fold, self.folds == fold

    def degrees(self) -> Any:
        """Logarithms of counts of transfers and counterparties, and their means two hops out."""
        sides = [self.sent, self.sent.T, self.sent > 0, self.sent.T > 0]
        own = np.log1p(np.hstack([np.asarray(side.sum(axis=1)) for side in sides]))
        links = (self.adjacency > 0).astype("f4")
        mean = sparse.diags(1 / np.asarray(links.sum(axis=1)).ravel()) @ links
        return np.hstack([own, mean @ own, mean @ (mean @ own)]).astype("f4")

    def svd(self) -> Any:
        driver = Driver(matrix=self.adjacency)
        driver.run("svd")
        return self.adjacency @ driver.result("vectors").reshape(-1, 64)

    def rows(self) -> Any:
        """Adjacency rows, with the 8,000 columns of highest degree."""
        return self.adjacency[:, np.argsort(-np.diff(self.adjacency.indptr), kind="stable")[:8000]]
