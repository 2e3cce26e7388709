"""Writes the benchmarks' large ledgers, each as a folder of transfers.parquet and labels.csv."""

from collections.abc import Iterable, Iterator
from pathlib import Path

import numpy as np
import polars as pl
import pyarrow.parquet as pq

ROWS_A_GROUP = 1 << 19
SHARED_HUBS = 100
CROSSING_SHARE = 0.05
HEX = np.frombuffer(b"0123456789abcdef", np.uint8)


def write(folder: Path, tables: Iterable[pl.DataFrame], labels: pl.DataFrame) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    writer = None
    for table in tables:
        rows = table.to_arrow()
        writer = writer or pq.ParquetWriter(
            folder / "transfers.parquet", rows.schema, compression="zstd"
        )
        writer.write_table(rows)
    if writer:
        writer.close()
    labels.write_csv(folder / "labels.csv")


def renamed(addresses: pl.Series, copy: int) -> pl.Series:
    """Swaps hex digits for others, so that look-alikes stay look-alikes."""
    if copy == 0:
        return addresses
    if not addresses.str.contains("^0x[0-9a-f]{40}$").all():
        return addresses + f"-{copy}"
    swap = np.zeros(256, np.uint8)
    swap[HEX] = np.random.default_rng(copy).permutation(HEX)
    digits = np.frombuffer(addresses.str.slice(2).str.join().item().encode(), np.uint8)
    return "0x" + pl.Series(swap[digits].view("S40")).cast(pl.String)


def write_copies(source: Path, transfers: int, folder: Path) -> None:
    """Renamed copies of real transfers, interleaved in time. All share the busiest accounts, and
    one pair in twenty has its receiver in the next copy. Only the first copy has labels."""
    real = pl.read_parquet(source / "transfers.parquet").sort("timestamp")
    copies = max(1, round(transfers / len(real)))
    counts = pl.concat([real["from"], real["to"]]).value_counts(name="count")
    addresses = counts.sort("count", "from", descending=True)["from"]
    sender, receiver = (
        real[end].cast(pl.Enum(addresses)).to_physical().to_numpy().astype(np.int64)
        for end in ("from", "to")
    )
    names = pl.concat([renamed(addresses, copy) for copy in range(copies)], rechunk=True)
    crosses = np.random.default_rng(0).random(1 << 20) < CROSSING_SHARE

    def name(account: np.ndarray, copy: np.ndarray) -> pl.Series:
        return names.gather(account + len(addresses) * copy * (account >= SHARED_HUBS))

    def tables() -> Iterator[pl.DataFrame]:
        for first in range(0, copies * len(real), ROWS_A_GROUP):
            places = np.arange(first, min(first + ROWS_A_GROUP, copies * len(real)))
            row, copy = np.divmod(places, copies)
            a, b = sender[row], receiver[row]
            other_copy = (copy + crosses[(a * 1_000_003 + b) % len(crosses)]) % copies
            yield real[row].with_columns(
                name(a, copy).alias("from"), name(b, other_copy).alias("to")
            )

    write(folder, tables(), pl.read_csv(source / "labels.csv").select("address", "label"))


def write_shape(shape: str, source: Path, transfers: int, folder: Path) -> None:
    """The source's own ledger, and beside it this many more transfers of one shape: `hub` (each
    between one account and a new one), `pair` (all between two), or `even` (four an account)."""
    real = pl.read_parquet(source / "transfers.parquet")
    random = np.random.default_rng(1)
    accounts = {"hub": transfers + 1, "pair": 2, "even": transfers // 4}[shape]
    digits = HEX[random.integers(0, 16, 40 * accounts, np.uint8)]
    names = "0x" + pl.Series(digits.view("S40")).cast(pl.String)
    if shape == "even":
        ends = random.integers(0, accounts, (2, transfers))
    else:
        others = np.arange(transfers) % (accounts - 1) + 1
        ends = random.permuted(np.stack([np.zeros_like(others), others]), axis=0)
    more = real[np.sort(random.integers(0, len(real), transfers))].with_columns(
        names.gather(ends[0]).alias("from"), names.gather(ends[1]).alias("to")
    )
    # The extreme accounts are learned from as well as scored.
    labels = pl.read_csv(source / "labels.csv").select("address", "label")
    labels = pl.concat([labels, pl.DataFrame({"address": names[:2], "label": [0, 1]})])
    write(folder, pl.concat([real, more]).iter_slices(ROWS_A_GROUP), labels)


def write_export(real: pl.DataFrame, path: Path) -> None:
    """The history of the account nearest to 1,000 transfers, as Etherscan's API gives it."""
    counts = pl.concat([real["from"], real["to"]]).value_counts()
    account = counts.sort((pl.col("count") - 1000).abs(), "from")["from"][0]
    own = real.filter((pl.col("from") == account) | (pl.col("to") == account))
    own.select(
        blockNumber=pl.col("timestamp") // 100,
        timeStamp="timestamp",
        hash="0x" + pl.int_range(1, pl.len() + 1).cast(pl.String).str.zfill(64),
        **{"from": "from", "to": "to"},
        value=(pl.col("value") * 1e9).cast(pl.Int64).cast(pl.String) + "000000000",
        isError=pl.lit("0"),
        txreceipt_status=pl.lit("1"),
        contractAddress=pl.lit(""),
    ).write_csv(path)
