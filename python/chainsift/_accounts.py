"""Labels and addresses, in the shapes that they take in a notebook."""

import numbers
import os
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import pyarrow as pa

from chainsift._tables import ArrowTable, as_table, counts_rows, is_a, is_collection, of_columns

_ENDINGS = (".csv", ".tsv", ".txt", ".json", ".jsonl", ".parquet", ".yaml", ".yml", ".gz", ".zst")


def address_text(address: object) -> str:
    """As the same value in a table is read."""
    if isinstance(address, pa.Scalar):
        address = address.as_py()
    if isinstance(address, bytes):
        is_text = len(address) != 20 and all(32 <= byte < 127 for byte in address)
        return address.decode() if is_text else f"0x{address.hex()}"
    if isinstance(address, float) and address.is_integer():
        return str(int(address))
    if not isinstance(address, str | numbers.Number):
        raise TypeError(f"an address is text or a whole number, not {type(address).__name__}")
    return str(address)


def _names_a_file(text: str) -> bool:
    return text.lower().endswith(_ENDINGS) or ("/" in text and os.path.exists(text))


def label_sources(labels: object) -> Sequence[object]:
    """In a list, a string is an address, unless it plainly names a file."""

    def is_source(item: object) -> bool:
        if isinstance(item, str):
            return _names_a_file(item)
        if isinstance(item, os.PathLike | ArrowTable) or is_a(item, "polars", "LazyFrame"):
            return True
        return is_collection(item) and not isinstance(item, tuple)

    if not isinstance(labels, list | tuple) or _are_records(labels):
        return [labels]
    sources = [item for item in labels if is_source(item)]
    if sources and len(sources) < len(labels):
        raise TypeError("labels mix addresses with files or tables; put the addresses in a list")
    if any(_is_pair(item) for item in sources):
        raise TypeError("give pairs of address and label as a dict or a table")
    return sources or [labels]


def account_source(accounts: object) -> object:
    """One address stands for a list of it."""
    if isinstance(accounts, str):
        is_path = "/" in accounts or _names_a_file(accounts) or os.path.exists(accounts)
        return accounts if is_path else [accounts]
    is_address = isinstance(accounts, numbers.Integral | bytes | pa.Scalar)
    return [address_text(accounts)] if is_address else accounts


def _is_pair(item: Any) -> bool:
    is_row = isinstance(item, list) or is_a(item, "numpy", "ndarray")
    return is_row and len(item) == 2 and item[1] in (0, 1, "0", "1")


def _are_records(items: Sequence[object]) -> bool:
    """Rows such as {"address": ..., "label": ...}, and not several dicts of labels."""

    def is_record(item: object) -> bool:
        return isinstance(item, Mapping) and isinstance(item.get("address"), str | int | bytes)

    return bool(items) and all(map(is_record, items))


def _are_classes(values: Sequence[Any]) -> bool:
    """Accounts may be numbered, but a few small numbers that repeat are their labels."""
    given = [value for value in values if value is not None]
    return set(given) <= {-1, 0, 1, 2, 3} and len(given) > len(set(given)) > 1


def _is_indexed_by_address(series: Any) -> bool:
    """Otherwise it is a column of addresses, with whatever index its frame had."""
    values = series.dropna()
    if series.index.dtype.kind == "M" or values.empty:
        return False
    if counts_rows(series.index):
        return bool(values.isin([0, 1]).all()) or _are_classes(values.tolist())
    # No word for a label has a digit.
    return series.name != "address" and not all(
        isinstance(value, str) and len(value) > len("1.0") and any(map(str.isdigit, value))
        for value in values.head(100)
    )


def as_account_table(value: Any) -> ArrowTable:
    """A table, a mapping or Series from address to label, or any collection of addresses."""
    if (table := as_table(value, "address")) is not None:
        return table
    if is_a(value, "pandas", "Series") and _is_indexed_by_address(value):
        return of_columns([("address", value.index), ("label", value)])
    if isinstance(value, Mapping):
        if any(map(is_collection, value.values())):
            raise TypeError("a dict holds either a label for each address, or whole columns")
        return of_columns([("address", list(value)), ("label", list(value.values()))])
    if isinstance(value, bytes) or not isinstance(value, Iterable):
        raise TypeError(f"expected a path, a table or addresses, not {type(value).__name__}")
    items = list(value)
    if _are_records(items):
        names = dict.fromkeys(name for row in items for name in row)
        return of_columns((name, [row.get(name) for row in items]) for name in names)
    items = [item.as_py() if isinstance(item, pa.Scalar) else item for item in items]
    if any(map(is_collection, items)):
        raise TypeError("a list holds addresses; for labels too, give a dict or a table")
    if _are_classes(items):
        raise TypeError("these are labels with no addresses; give dict(zip(addresses, labels))")
    return of_columns([("address", items)])
