"""A ledger, and the inputs of a call."""

import os
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, NoReturn, TypeAlias

from chainsift import _core
from chainsift._accounts import account_source, address_text, as_account_table, label_sources
from chainsift._errors import UsageError
from chainsift._options import Option, flags, reading_options, takes_options
from chainsift._paths import Path, files_read, path_text
from chainsift._tables import ArrowTable, LazyTable, as_table

Source: TypeAlias = Path | ArrowTable | LazyTable | Mapping[str, Any]
Transfers: TypeAlias = "Ledger | Source | Sequence[Source]"
Accounts: TypeAlias = Source | Mapping[Any, Any] | Iterable[Any] | int


class Ledger:
    """Transfers that were read once, for any number of calls. Threads may share it."""

    @takes_options("reading")
    def __init__(self, transfers: Source | Sequence[Source], **options: Option) -> None:
        """Reads files, folders, stores and tables."""
        made = request("reading", transfers, None, options)
        self._native = _core.read(made)
        self._inputs: list[str] = inputs_of(made, transfers)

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
        return address is not None and self._native.holds(address_text(address))

    def __reduce__(self) -> NoReturn:
        raise TypeError("a Ledger cannot be pickled; give other processes its files or a store")

    def __repr__(self) -> str:
        return f"<Ledger: {self.transfer_count:,} transfers among {self.account_count:,} accounts>"


def inputs_of(made: _core.Request, transfers: Transfers) -> list[str]:
    """The files that a call's result comes from."""
    return files_read(made) + (transfers._inputs if isinstance(transfers, Ledger) else [])


def _names(made: _core.Request, role: str, sources: Sequence[object]) -> list[str]:
    """Each source's path, or the name that stands for it in messages."""
    names = []
    for number, source in enumerate(sources, 1):
        if isinstance(source, str | os.PathLike):
            names.append(path_text(source))
            continue
        table = as_table(source) if role == "transfers" else as_account_table(source)
        if table is None:
            raise TypeError(
                f"transfers must be paths or tables, not {type(source).__name__}. Make one data "
                "frame of it"
            )
        names.append(f"<{role}>" if len(sources) == 1 else f"<{role} {number}>")
        made.add_table(names[-1], table)
    return names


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
        made.label_paths = _names(made, "labels", label_sources(labels))
    if accounts is not None:
        [made.accounts_path] = _names(made, "accounts", [account_source(accounts)])
    return made
