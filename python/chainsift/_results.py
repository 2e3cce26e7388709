"""Results that are more than one table."""

import datetime
import html
import json
from collections.abc import Iterable
from functools import cached_property
from typing import Any

import pyarrow as pa

from chainsift import _core
from chainsift._paths import Path, output_path

_TIME = pa.timestamp("s", "UTC")
_TURNOVER = [
    ("transfers_in", pa.int64()),
    ("transfers_out", pa.int64()),
    ("received", pa.float64()),
    ("sent", pa.float64()),
]
_ACCOUNT = [("address", pa.string()), ("label", pa.string())]


def _time(text: str | None) -> datetime.datetime | None:
    return datetime.datetime.fromisoformat(text) if text else None


def _table(rows: Iterable[dict[str, Any]], columns: list[tuple[str, pa.DataType]]) -> pa.Table:
    """A list of the JSON report as a table, which has its columns even with no rows."""
    flat = []
    for row in rows:
        account = row.get("account", {})
        label = (account.get("label") or {}).get("category")
        more = {"address": account.get("address"), "label": label, "time": _time(row.get("time"))}
        flat.append(row | more)
    return pa.Table.from_pylist(flat, pa.schema(columns))


def figures(report: str) -> pa.Table:
    """An evaluation's JSON as a row for each method."""
    whole = json.loads(report)
    common = {key: whole[key] for key in ("split", "asset", "estimated")}
    common |= {f"audit_{fact}": found["roc_auc"] for fact, found in whole["audit"].items()}
    rows = []
    for method in whole["methods"]:
        for figure, (low, high) in method.pop("intervals").items():
            method |= {f"{figure}_low": low, f"{figure}_high": high}
        rows.append(method | common)
    names = dict.fromkeys(name for row in rows for name in row)
    columns = {name: pa.array([row.get(name) for row in rows]) for name in names}
    # A figure that no row has is still a number, so that the tables of several runs can be joined.
    return pa.Table.from_pydict(
        {n: c.cast(pa.float64()) if c.type == pa.null() else c for n, c in columns.items()}
    )


class Explanation:
    """One account's score, reasons and dealings. A notebook shows it as its case file."""

    def __init__(self, native: _core.ExplainedAccount, inputs: list[str]) -> None:
        self._native = native
        self._inputs = inputs
        self._report = report = self.to_dict()
        self.address: str = report["address"]
        self.score: float | None = report["score"]
        self.flagged: bool = report["flagged"]
        self.status: str = report["status"]
        self.findings: list[str] = [finding["words"] for finding in report["findings"]]

    @property
    def reasons(self) -> pa.Table:
        """What moved the score most, and by how much."""
        return _table(self._report["reasons"], [("words", pa.string()), ("log_odds", pa.float64())])

    @property
    def counterparties(self) -> pa.Table:
        """The largest ones."""
        return _table(self._report["counterparties"], _ACCOUNT + _TURNOVER)

    @property
    def timeline(self) -> pa.Table:
        """Its transfers and balance, period by period."""
        columns = [("time", _TIME), ("balance", pa.float64()), *_TURNOVER]
        return _table(self._report["timeline"], columns)

    @property
    def exposure(self) -> pa.Table:
        """How much of what it received and sent leads to each category of labelled account."""
        sides = self._report["exposure"] or {}
        rows = [row | {"side": side} for side in sides for row in sides[side]["categories"]]
        texts = [(name, pa.string()) for name in ("side", "category", "bearing")]
        return _table(rows, texts + [(n, pa.float64()) for n in ("share", "direct", "indirect")])

    def to_dict(self) -> dict[str, Any]:
        """All that `chainsift explain --json` gives."""
        return dict(json.loads(self._native.json()))

    def save(self, path: Path) -> None:
        """Writes the .html case file, .json, or else text."""
        self._native.save(output_path(path, self._inputs))

    def __repr__(self) -> str:
        return self._native.text()

    def _repr_html_(self) -> str:
        # In a frame, so that the page's styles leave the notebook alone.
        page = html.escape(self._native.html())
        return f'<iframe sandbox srcdoc="{page}" style="width:100%;height:40em;border:0"></iframe>'


class Trace:
    """Where an account's funds went, or came from."""

    def __init__(self, native: _core.TracedFunds, inputs: list[str]) -> None:
        self._native = native
        self._inputs = inputs
        self.summary: str = native.summary()

    @cached_property
    def steps(self) -> pa.Table:
        """A row for each transfer that carried some of the money, largest first."""
        steps = self._native.steps()
        times = pa.array(map(_time, steps["time"].to_pylist()), _TIME)
        return steps.set_column(steps.column_names.index("time"), "time", times)

    @cached_property
    def ends(self) -> pa.Table:
        """Where the money stopped, and why."""
        columns = [("hop", pa.int64()), ("ending", pa.string()), ("amount", pa.float64())]
        return _table(self.to_dict()["ends"], _ACCOUNT + columns)

    def to_dict(self) -> dict[str, Any]:
        """All that `chainsift trace --json` gives."""
        return dict(json.loads(self._native.json()))

    def save(self, path: Path) -> None:
        """Writes .json or .graphml, or the steps as .csv, .parquet or .jsonl."""
        self._native.save(output_path(path, self._inputs))

    def __arrow_c_stream__(self, requested_schema: object = None) -> object:
        return self.steps.__arrow_c_stream__(requested_schema)

    def __repr__(self) -> str:
        return self._native.text()
