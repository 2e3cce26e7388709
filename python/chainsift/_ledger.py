"""A ledger, and the inputs of a call."""

import os
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, TypeAlias

from chainsift import _core
from chainsift._errors import UsageError
from chainsift._options import Option, flags, reading_options, takes_options
from chainsift._tables import ArrowTable, LazyTable, as_account_table, as_table

Path: TypeAlias = str | os.PathLike[str]
Source: TypeAlias = Path | ArrowTable | LazyTable
Transfers: TypeAlias = "Ledger | Source | Sequence[Source]"
Accounts: TypeAlias = Source | Mapping[Any, Any] | Iterable[Any]


class Ledger:
    """Transfers that were read once, for any number of calls. Threads may share it."""

    @takes_options("reading")
    def __init__(self, transfers: Source | Sequence[Source], **options: Option) -> None:
        """Reads files, folders, stores and tables."""
        self._native = _core.read(request("reading", transfers, None, options))

    @property
    def transfer_count(self) -> int:
        return self._native.transfer_count

    @property
    def account_count(self) -> int:
        return self._native.account_count

    @property
    def chain(self) -> str | None:
        """None when the input does not say."""
        return self._native.chain or None

    def __contains__(self, address: object) -> bool:
        return self._native.holds(str(address))

    def __repr__(self) -> str:
        return f"<Ledger: {self.transfer_count:,} transfers among {self.account_count:,} accounts>"


def _names(made: _core.Request, role: str, sources: Sequence[object]) -> list[str]:
    """Each source's path, or the name that stands for it in messages."""
    names = []
    for number, source in enumerate(sources, 1):
        if isinstance(source, str | os.PathLike):
            names.append(os.path.expanduser(source))
            continue
        table = as_table(source) if role == "transfers" else as_account_table(source)
        if table is None:
            raise TypeError(f"transfers must be paths or tables, not {type(source).__name__}")
        names.append(f"<{role}>" if len(sources) == 1 else f"<{role} {number}>")
        made.add_table(names[-1], table)
    return names


def _label_sources(labels: Accounts) -> Sequence[object]:
    """In a list, a string is an address, unless it plainly names a file."""

    def is_source(item: object) -> bool:
        if isinstance(item, str):
            endings = (".csv", ".tsv", ".txt", ".json", ".jsonl", ".parquet", ".yaml", ".gz")
            return item.lower().endswith(endings) or ("/" in item and os.path.exists(item))
        kinds = os.PathLike | Mapping | list | set | frozenset
        return not isinstance(item, int) and (isinstance(item, kinds) or hasattr(item, "columns"))

    if not isinstance(labels, list | tuple):
        return [labels]
    sources = [item for item in labels if is_source(item)]
    if sources and len(sources) < len(labels):
        raise TypeError("labels mix addresses with files or tables; put the addresses in a list")
    if any(isinstance(item, list) and len(item) == 2 and item[1] in (0, 1) for item in sources):
        raise TypeError("give pairs of address and label as a dict or a table")
    return sources or [labels]


def request(
    job: str,
    transfers: Transfers,
    labels: Accounts | None,
    options: Mapping[str, Option],
    accounts: Accounts | None = None,
) -> _core.Request:
    made = _core.Request()
    made.flags = flags(job, options)
    if isinstance(transfers, Ledger):
        if late := reading_options(options):
            raise UsageError(f"a Ledger has been read already: give `{late[0]}` to Ledger()")
        made.set_ledger(transfers._native)
    else:
        sources = transfers if isinstance(transfers, list | tuple) else [transfers]
        made.paths = _names(made, "transfers", sources)
    if labels is not None:
        made.label_paths = _names(made, "labels", _label_sources(labels))
    if accounts is not None:
        [made.accounts_path] = _names(made, "accounts", [accounts])
    return made
