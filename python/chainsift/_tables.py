"""Tables on their way to and from the compiled module."""

import datetime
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


def is_a(value: object, library: str, *classes: str) -> bool:
    """Imports nothing: whoever has such a value has imported its library."""
    module = sys.modules.get(library)
    return module is not None and isinstance(value, tuple(getattr(module, c) for c in classes))


def is_collection(value: object) -> bool:
    return isinstance(value, Iterable) and not isinstance(value, str | bytes | pa.Scalar)


def _as_text(values: Any) -> pa.Array:
    """So they are read as a CSV file's cells would be."""

    def text(value: object) -> str | None:
        if isinstance(value, bytes):
            return f"0x{value.hex()}"
        return None if value is None else str(value)

    return pa.array(map(text, values), pa.string())


def _was_coerced(values: Any, column: pa.Array | pa.ChunkedArray) -> bool:
    """PyArrow cuts a time that follows a date to its day, and takes a number for microseconds."""
    if getattr(getattr(values, "dtype", None), "kind", "O") != "O":
        return False
    if pa.types.is_date(column.type):
        return any(isinstance(value, datetime.datetime) for value in values)
    return pa.types.is_timestamp(column.type) and any(isinstance(value, int) for value in values)


def _column(values: Any) -> pa.Array | pa.ChunkedArray:
    if isinstance(values, pa.Array | pa.ChunkedArray):
        return values
    if is_a(getattr(values, "dtype", None), "pandas", "PeriodDtype"):
        values = values.array.to_timestamp()  # Arrow would have only its count of days or hours.
    try:
        column = pa.array(values, from_pandas=True)
    except (pa.ArrowException, OverflowError, TypeError):
        return _as_text(values)  # Amounts past 64 bits, or mixed types.
    return _as_text(values) if _was_coerced(values, column) else column


def of_columns(columns: Iterable[tuple[object, Any]]) -> pa.Table:
    pairs = list(columns)
    return pa.Table.from_arrays([_column(v) for _, v in pairs], [str(name) for name, _ in pairs])


def counts_rows(index: Any) -> bool:
    return index.name is None and index.dtype.kind in "iu"


def _of_pandas(frame: Any, unnamed_index: str) -> pa.Table:
    columns = list(frame.items())
    if not counts_rows(frame.index):
        for level, name in enumerate(frame.index.names):
            values = frame.index.get_level_values(level)
            is_time = values.dtype.kind == "M" or is_a(values, "pandas", "PeriodIndex")
            name = name or ("timestamp" if is_time else unnamed_index)
            if name and name not in frame.columns:
                columns.append((name, values))
    return of_columns(columns)


def _of_polars(frame: Any) -> Any:
    """Arrow has no 128-bit integers, and would be given only the pointers of Python's objects."""
    polars = sys.modules["polars"]
    texts = [
        polars.Series(column.name, _as_text(column.to_list()))
        if column.dtype == polars.Object
        else column.cast(polars.String)
        for column in frame.get_columns()
        if str(column.dtype) in ("Object", "Int128", "UInt128")
    ]
    return frame.with_columns(texts) if texts else frame


def as_table(value: Any, unnamed_index: str = "") -> ArrowTable | None:
    """None for what is no table. A pandas index becomes a column."""
    if is_a(value, "pandas", "DataFrame"):
        return _of_pandas(value, unnamed_index)
    if is_a(value, "polars", "LazyFrame"):
        value = value.collect()
    if is_a(value, "polars", "DataFrame"):
        value = _of_polars(value)
    elif is_a(value, "pyarrow.dataset", "Dataset", "Scanner"):
        value = value.to_table()
    elif isinstance(value, Mapping) and value and all(map(is_collection, value.values())):
        value = of_columns(value.items())
    is_column = (
        isinstance(value, pa.ChunkedArray)
        or is_a(value, "polars", "Series")
        or is_a(value, "pandas", "Series")
    )
    return value if isinstance(value, ArrowTable) and not is_column else None
