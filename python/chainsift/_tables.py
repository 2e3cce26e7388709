"""Tables on their way to and from the compiled module."""

import sys
from collections.abc import Iterable, Mapping
from typing import Any, Protocol, runtime_checkable

import pyarrow as pa


@runtime_checkable
class ArrowTable(Protocol):
    """A table of pandas, Polars, PyArrow, DuckDB or any other library that speaks Arrow."""

    def __arrow_c_stream__(self, requested_schema: Any = None) -> object: ...


class LazyTable(Protocol):
    """A LazyFrame of Polars."""

    def collect(self) -> ArrowTable: ...


class _Stream:
    def __init__(self, capsule: object) -> None:
        self._capsule = capsule

    def __arrow_c_stream__(self, requested_schema: object = None) -> object:
        return self._capsule


def from_capsule(capsule: object) -> pa.Table:
    # Not pa.table, which imports pandas.
    return pa.RecordBatchReader.from_stream(_Stream(capsule)).read_all()


def _is(value: object, library: str, *classes: str) -> bool:
    """Imports nothing: whoever has such a value has imported its library."""
    module = sys.modules.get(library)
    return module is not None and isinstance(value, tuple(getattr(module, c) for c in classes))


def _column(values: Any) -> pa.Array | pa.ChunkedArray:
    try:
        return pa.array(values, from_pandas=True)
    except (pa.ArrowException, OverflowError, TypeError):
        # Amounts past 64 bits, or mixed types. As text they are read as a CSV file's would be.
        return pa.array([None if value is None else str(value) for value in values], pa.string())


def _of_columns(columns: Iterable[tuple[object, Any]]) -> pa.Table:
    pairs = list(columns)
    return pa.Table.from_arrays([_column(v) for _, v in pairs], [str(name) for name, _ in pairs])


def _counts_rows(index: Any) -> bool:
    return index.name is None and index.dtype.kind in "iu"


def _of_pandas(frame: Any, unnamed_index: str) -> pa.Table:
    columns = list(frame.items())
    if not _counts_rows(frame.index):
        for level, name in enumerate(frame.index.names):
            values = frame.index.get_level_values(level)
            name = name or ("timestamp" if values.dtype.kind == "M" else unnamed_index)
            if name and name not in frame.columns:
                columns.append((name, values))
    return _of_columns(columns)


def as_table(value: Any, unnamed_index: str = "") -> ArrowTable | None:
    """None for what is no table. A pandas index becomes a column."""
    if _is(value, "pandas", "DataFrame"):
        return _of_pandas(value, unnamed_index)
    if _is(value, "polars", "LazyFrame"):
        value = value.collect()
    is_column = (
        isinstance(value, pa.ChunkedArray)
        or _is(value, "polars", "Series")
        or _is(value, "pandas", "Series")
    )
    return value if isinstance(value, ArrowTable) and not is_column else None


def as_account_table(value: Any) -> ArrowTable:
    """A table, a mapping or Series from address to label, or any collection of addresses."""
    if (table := as_table(value, "address")) is not None:
        return table
    if _is(value, "pandas", "Series"):
        # Accounts may be numbered, so the values must tell such an index from a count of rows.
        if not _counts_rows(value.index) or (len(value) and value.dropna().isin([0, 1]).all()):
            return _of_columns([("address", value.index), ("label", value)])
    elif isinstance(value, Mapping):
        if any(isinstance(item, list | tuple) for item in value.values()):
            return _of_columns(value.items())
        return _of_columns([("address", list(value)), ("label", list(value.values()))])
    elif isinstance(value, pa.Array | pa.ChunkedArray):
        return pa.Table.from_arrays([value], ["address"])
    if isinstance(value, bytes) or not isinstance(value, Iterable):
        raise TypeError(f"expected a path, a table or addresses, not {type(value).__name__}")
    addresses = list(value)
    if any(isinstance(item, list | tuple | Mapping) for item in addresses):
        raise TypeError("a list holds addresses; for labels too, give a dict or a table")
    return _of_columns([("address", addresses)])
