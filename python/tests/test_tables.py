"""A table in memory is read as a file of the same rows is."""

import datetime
from collections.abc import Callable
from decimal import Decimal
from pathlib import Path
from typing import Any

import duckdb
import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.dataset as ds
import pyarrow.parquet as pq
import pytest

import chainsift

A, B, C = (f"0x{digit * 40}" for digit in "abc")


def described(transfers: Any, **options: Any) -> pa.Table:
    table = chainsift.features(transfers, features=["original", "behaviour"], **options)
    return table.sort_by("address")


def text_columns(table: pa.Table) -> list[str]:
    return [field.name for field in table.schema if field.type == pa.string()]


def in_small_chunks(table: pa.Table) -> pa.Table:
    return pa.Table.from_batches(table.to_batches(7))


KINDS: dict[str, Callable[[pa.Table], Any]] = {
    "pyarrow": lambda t: t,
    "reader": lambda t: t.to_reader(1000),
    "small chunks": in_small_chunks,
    "two slices": lambda t: [t[:5001], t[5001:]],
    "shuffled": lambda t: t.take(np.random.default_rng(1).permutation(len(t))),
    "pandas": lambda t: t.to_pandas(),
    "pandas objects": lambda t: t.to_pandas().astype(dict.fromkeys(text_columns(t), object)),
    "pandas categories": lambda t: t.to_pandas(strings_to_categorical=True),
    "pandas index": lambda t: t.to_pandas().set_index(t.column_names[:2]),
    "polars": pl.DataFrame,
    "polars lazy": lambda t: pl.DataFrame(t).lazy(),
    "polars categories": lambda t: pl.DataFrame(t).cast({pl.String: pl.Categorical}),
    "dict": lambda t: t.to_pydict(),
    "dataset": ds.dataset,
    "runs": lambda t: pa.table([pc.run_end_encode(c) for c in t.columns], t.column_names),
    "duckdb": lambda t: duckdb.from_arrow(t),
}


@pytest.mark.parametrize("kind", KINDS)
def test_every_library(simulated: Path, kind: str) -> None:
    path = simulated / "transfers.parquet"
    assert described(KINDS[kind](pq.read_table(path))).equals(described(path))


@pytest.fixture(scope="module")
def three(tmp_path_factory: pytest.TempPathFactory) -> pa.Table:
    path = tmp_path_factory.mktemp("three") / "three.csv"
    path.write_text(
        f"from,to,value,timestamp\n{A},{B},100.5,2021-03-28T00:30:00Z\n"
        f"{B},{C},,2021-03-28T01:30:00Z\n{B},{A},0.25,2021-03-29T00:00:00Z\n"
    )
    return described(path)


TIMES = pd.to_datetime(["2021-03-28 00:30", "2021-03-28 01:30", "2021-03-29 00:00"], utc=True)
WEI = [100_500 * 10**15, None, 25 * 10**16]
DECIMALS = [Decimal("100.5"), None, Decimal("0.25")]


def frame(**columns: Any) -> pd.DataFrame:
    plain = {"from": [A, B, B], "to": [B, C, A], "value": [100.5, None, 0.25], "timestamp": TIMES}
    return pd.DataFrame(plain | columns)


def arrow(name: str, column: pa.Array) -> pa.Table:
    return pa.table(frame().drop(columns=name)).append_column(name, column)


def polars(**columns: pl.Series) -> pl.DataFrame:
    return pl.DataFrame(pa.table(frame())).with_columns(**columns)


NAIVE = TIMES.tz_localize(None)
DATES = frame(date=NAIVE.normalize()).drop(columns="timestamp")


@pytest.mark.parametrize(
    ("table", "options"),
    [
        (frame(), {}),
        (frame(timestamp=TIMES.tz_convert("Europe/Berlin")), {}),
        (frame(timestamp=TIMES.tz_localize(None).as_unit("ns")), {}),
        (frame(timestamp=[int(time.timestamp()) for time in TIMES]), {}),
        (frame().set_index("timestamp").rename_axis(None), {}),
        (frame(timestamp=NAIVE.to_period("min")), {}),
        (frame(timestamp=[TIMES[0], int(TIMES[1].timestamp()), TIMES[2]]), {}),
        (frame(timestamp=[*NAIVE[:2].to_pydatetime(), NAIVE[2].date()])[::-1], {}),
        (DATES.assign(time=NAIVE.strftime("%H:%M:%S")), {}),
        (DATES.assign(time=(NAIVE - NAIVE.normalize()).as_unit("s")), {}),
        (polars(value=pl.Series(WEI, dtype=pl.Int128)), {"unit": "wei"}),
        (polars(value=pl.Series(WEI, dtype=pl.Object)), {"unit": "wei"}),
        (arrow("to", pa.array([B, C, A], pa.json_())), {}),
        (frame(status="final"), {"columns": {"status": None}}),
        (frame(value=DECIMALS), {}),
        (frame(value=pd.Series(WEI, dtype=object)), {"unit": "wei"}),
        (frame(value=["100.5", pd.NA, 0.25], notes=[object(), {}, 1]), {}),
        (frame(to=pd.Categorical([B, C, A], ["0xunused", A, B, C])), {}),
        (frame().rename(columns={"to": "Who"}), {"columns": {"to": "Who"}}),
        (arrow("value", pa.array([100.5, float("nan"), 0.25])), {}),
        (arrow("value", pa.array(DECIMALS, pa.decimal256(60, 18))), {}),
        (arrow("value", pa.array(WEI, pa.decimal128(38, 0))), {"unit": "wei"}),
        (arrow("to", pa.array([B, C.upper().replace("X", "x"), A], pa.string_view())), {}),
        (arrow("to", pa.array([bytes.fromhex(a[2:]) for a in (B, C, A)], pa.binary(20))), {}),
    ],
)
def test_column_types(three: pa.Table, table: Any, options: dict[str, Any]) -> None:
    assert described(table, **options).equals(three)


def test_a_slice_has_only_its_own_accounts() -> None:
    coded = pl.DataFrame({"from": [A, B], "to": [B, C], "value": [1.0, 2.0]})
    ledger = chainsift.Ledger(coded.cast({pl.String: pl.Categorical})[1:])
    assert (ledger.transfer_count, ledger.account_count) == (1, 2)
    assert B in ledger and A not in ledger


def test_a_late_row_settles_the_order_of_dates() -> None:
    dates = ["01/02/2021"] * 20_000 + ["13/02/2021"]
    table = pa.table({"from": [A] * len(dates), "to": [B] * len(dates), "date": dates})
    first = chainsift.explain(A, table, model="none").to_dict()["history"]["first"]
    assert datetime.datetime.fromisoformat(first).month == 2


def test_lists_of_records(tmp_path: Path) -> None:
    def leg(address: str, value: int) -> dict[str, Any]:
        return {"index": 0, "addresses": [address], "value": value}

    rows = [
        {
            "hash": f"{i + 1:064x}",
            "block_timestamp": 1_600_000_000 + i,
            "is_coinbase": False,
            "inputs": [leg(f"payer{i % 50}", 9000 + i)],
            "outputs": [leg(f"payee{i % 70}", 8000 + i)],
        }
        for i in range(2500)
    ]
    pq.write_table(table := pa.Table.from_pylist(rows), tmp_path / "bitcoin.parquet")
    assert described(table).equals(described(tmp_path / "bitcoin.parquet"))
    assert chainsift.Ledger(table).account_count >= 120


def failing_reader() -> pa.RecordBatchReader:
    table = pa.table(frame())

    def batches() -> Any:
        yield from table.to_batches()
        raise OSError("the source broke")

    return pa.RecordBatchReader.from_batches(table.schema, batches())


@pytest.mark.parametrize(
    ("table", "message"),
    [
        (frame(value=["1", "lots", "2"]), '<transfers>, row 2, column "value"'),
        (pd.DataFrame({"x": [1], "y": [2]}), "<transfers> has no columns that are known"),
        (frame()[:0], "no transfers"),
        (frame(value=[1.2345678901234567e18, 2e16, 3e20]), "may be wei or whole coins"),
        (frame(to=[2**60 + 1, 2**60 + 2, None]), "stored as a float"),
        (frame(timestamp=pd.to_timedelta([1, 2, 3], "s")), "is not a time"),
        (arrow("value", pa.array([b"1"] * 3, pa.opaque(pa.binary(), "big", "db"))), "cast it"),
        (failing_reader(), "the source broke"),
        ("absent.csv", "cannot read absent.csv"),
    ],
)
def test_bad_tables(table: Any, message: str) -> None:
    with pytest.raises(chainsift.Error, match=message):
        chainsift.Ledger(table)


def statuses(labels: Any) -> list[str]:
    scores = chainsift.score(frame(), labels, model="none").sort_by("address")
    return list(scores["status"].to_pylist())


@pytest.mark.parametrize(
    "labels",
    [
        {A: 1, B: 0},
        {A: True, B: False, C: None},
        {A: "phishing", B: 0},
        {"address": [A, B], "label": [1, 0]},
        {"address": np.array([A, B]), "label": pd.Series([1, 0])},
        [{"address": A, "label": 1}, {"address": B, "label": 0}],
        [pd.Series({A: 1}), {B: 0}],
        pd.Series([1, 0, np.nan], [A, B, C]),
        pd.DataFrame({"label": [1, 0]}, [A, B]),
        pd.DataFrame({"account": [A, B], "fraud": [True, False]}).set_index("account"),
        pl.DataFrame({"address": [A, B], "label": [1, 0]}),
        duckdb.sql(f"select * from (values ('{A}', 1), ('{B}', 0)) t(address, label)"),
        [{A: 0, B: 0}, pa.table({"address": [A], "label": [1]})],
    ],
)
def test_labels_of_both_classes(labels: Any) -> None:
    assert statuses(labels) == ["listed", "cleared", "too-little-history"]


@pytest.mark.parametrize(
    "kind", [list, tuple, set, iter, pd.Series, pd.Index, pl.Series, pa.array, np.array]
)
def test_lists_of_abnormal_addresses(kind: Callable[[list[str]], Any]) -> None:
    assert statuses(kind([A, C])) == ["listed", "too-little-history", "listed"]


@pytest.mark.parametrize("index", [["x", "y"], TIMES[:2], pd.Index([4, 7], name="row")])
def test_a_column_of_addresses_may_have_any_index(index: Any) -> None:
    column = pd.Series([A, C], index)
    assert statuses(column) == ["listed", "too-little-history", "listed"]
    assert set(chainsift.score(frame(), accounts=column)["address"].to_pylist()) == {A, C}


@pytest.mark.parametrize("address", [A, pa.scalar(A), bytes.fromhex(A[2:])])
def test_one_address(address: Any) -> None:
    ledger = chainsift.Ledger(frame())
    assert address in ledger and chainsift.explain(address, ledger).address == A
    assert chainsift.score(ledger, accounts=address)["address"].to_pylist() == [A]
    with pytest.raises(TypeError, match="an address is text"):
        chainsift.trace(ledger, address)  # type: ignore[arg-type]


@pytest.mark.parametrize(("kind", "number"), [("float32", 10**5), ("float64", 2 * 10**15)])
def test_ids_as_floats(kind: str, number: int) -> None:
    ledger = chainsift.Ledger({"from": np.array([number], kind), "to": [1]})
    assert number in ledger and float(number) in ledger


def test_lists_of_label_files(tmp_path: Path) -> None:
    (tmp_path / "one.txt").write_text(A)
    (tmp_path / "two").write_text(B)
    assert statuses([str(tmp_path / "one.txt"), tmp_path / "two"])[:2] == ["listed", "listed"]
    with pytest.raises(chainsift.Error, match="cannot read absent.csv"):
        statuses(["absent.csv"])


@pytest.mark.parametrize(
    "labels",
    [
        5,
        [(A, 0), (B, 1)],
        [[A, 0], [B, 1]],
        [A, "labels.csv"],
        np.array([[A, 0], [B, 1]]),
        [0, 1, 1],
        np.array([True, False, True]),
    ],
)
def test_labels_in_doubt_are_refused(labels: Any) -> None:
    with pytest.raises(TypeError):
        statuses(labels)


def test_other_classes_are_not_taken_for_numbered_accounts() -> None:
    with pytest.raises(chainsift.Error, match="neither abnormal nor normal"):
        statuses(pd.Series([1, 2, 2], [10, 11, 12]))
