"""What the Python peers share: reading, HNND's 36 statistical features, and writing scores."""

import sys
import time
from dataclasses import dataclass

import numpy as np
import polars as pl
from scipy import sparse

col = pl.col
STARTED = time.perf_counter()


def lap(step: str) -> None:
    print(f"{time.perf_counter() - STARTED:6.1f} s  {step}", file=sys.stderr)


@dataclass
class Ledger:
    addresses: pl.Series
    transfers: pl.DataFrame  # With accounts as numbers.

    @staticmethod
    def read(path: str) -> "Ledger":
        accounts = pl.Categorical(pl.Categories("accounts"))
        scan = pl.scan_parquet(path).select(
            col("from", "to").cast(accounts), "value", col("timestamp").cast(pl.UInt32)
        )
        table = scan.collect(engine="streaming")
        addresses = pl.concat([table["from"].unique(), table["to"].unique()]).unique()
        addresses = addresses.gather(addresses.to_physical().arg_sort())
        assert addresses.to_physical()[-1] == len(addresses) - 1
        table = table.with_columns(col("from", "to").to_physical())
        return Ledger(addresses.cast(pl.String).alias("address"), table)

    def labelled(self, path: str) -> tuple[np.ndarray, np.ndarray]:
        known = self.addresses.to_frame().with_row_index().join(pl.read_csv(path), on="address")
        return known["index"].to_numpy().astype(np.int64), known["label"].to_numpy()

    def events(self) -> pl.DataFrame:
        """Each transfer as both of its ends see it, by account and time."""
        sides = [
            self.transfers.select(
                account=own, other=other, value="value", time="timestamp", sent=own == "from"
            )
            for own, other in (("from", "to"), ("to", "from"))
        ]
        key = col("account").cast(pl.UInt64) * (1 << 32) + col("time")
        return pl.concat(sides).sort(key).set_sorted("account")

    def links(self) -> sparse.csr_array:
        """How many transfers there were between each two accounts."""
        ends = self.transfers.filter(col("from") != col("to"))
        ones = np.ones(len(ends), np.float32)
        places = [ends[end].cast(pl.Int32).to_numpy() for end in ("from", "to")]
        directed = sparse.csr_array((ones, places), shape=(len(self.addresses),) * 2)
        return directed + directed.T

    def write_scores(self, scores: np.ndarray, path: str) -> None:
        table = self.addresses.to_frame().with_columns(score=scores, flagged=scores > 0.5)
        table.sort("score", descending=True).write_csv(path)


def aggregates(values: np.ndarray, starts: np.ndarray, out: np.ndarray) -> None:
    """Sum, largest, smallest, mean, deviation and entropy of each run of values."""
    counts = np.diff(starts)
    some = np.flatnonzero(counts)
    at, counts = starts[some], counts[some]
    total = np.add.reduceat(values, at)
    mean = total / counts
    variance = np.add.reduceat(values * values, at) / counts - mean * mean
    logs = np.add.reduceat(values * np.log(np.maximum(values, 1e-300)), at)
    divisor = np.maximum(total, 1e-300)
    entropy = np.where(total > 0, np.log(divisor) - logs / divisor, 0)
    extremes = np.maximum.reduceat(values, at), np.minimum.reduceat(values, at)
    columns = [total, *extremes, mean, np.sqrt(variance.clip(0)), entropy.clip(0)]
    out[some] = np.stack(columns, axis=1, dtype=np.float32)


def transfers_among_neighbours(links: sparse.csr_array) -> np.ndarray:
    """Finds each triangle from its quietest corner, so that no hub's neighbours are paired."""
    degree = np.diff(links.indptr)
    once = sparse.triu(links, format="coo")
    turn = degree[once.row] > degree[once.col]
    u, v = np.where(turn, once.col, once.row), np.where(turn, once.row, once.col)
    edges = pl.LazyFrame({"u": u, "v": v, "n": once.data})
    triangles = (
        edges.join(edges.rename({"v": "w", "n": "uw"}), on="u")
        .filter(col("v") != col("w"))
        .join(edges.rename({"u": "v", "v": "w", "n": "vw"}), on=["v", "w"])
        .collect(engine="streaming")
    )
    inside = np.zeros(len(degree))
    for corner, opposite in (("u", "vw"), ("v", "uw"), ("w", "n")):
        inside += np.bincount(triangles[corner], triangles[opposite], len(degree))
    return inside


def statistics(ledger: Ledger, events: pl.DataFrame, links: sparse.csr_array) -> np.ndarray:
    count = len(ledger.addresses)
    rows = np.zeros((count, 36), np.float32)
    sent, received = (np.bincount(ledger.transfers[end], minlength=count) for end in ("from", "to"))
    degrees = np.stack([received, sent, received + sent]).astype(np.float64)
    starts = np.concatenate([[0], np.cumsum(received + sent)])
    aggregates(events["value"].to_numpy(), starts, rows[:, 0:6])
    gaps = np.delete(np.diff(events["time"].to_numpy()), starts[1:-1] - 1).astype(np.float64)
    aggregates(gaps, starts - np.arange(count + 1), rows[:, 6:12])
    rows[:, 12:15] = degrees.T
    inside = degrees[2] + transfers_among_neighbours(links)
    ends = degrees[2] + links.sign() @ degrees[2]
    rows[:, 15:18] = np.stack([inside, ends - 2 * inside, ends - inside], axis=1)
    for i, degree in enumerate(degrees):
        aggregates(degree[links.indices], links.indptr, rows[:, 18 + 6 * i : 24 + 6 * i])
    return rows


def standardised_logs(rows: np.ndarray) -> np.ndarray:
    """In place."""
    np.log1p(rows.clip(0, out=rows), out=rows)
    sample = rows[:: max(1, len(rows) // 100_000)]
    mean, deviation = sample.mean(axis=0), sample.std(axis=0) + 1e-6
    rows -= mean
    rows /= deviation
    return rows
