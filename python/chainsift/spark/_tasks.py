"""What runs on the executors. A row holds a letter between partitions, or a part of a long one."""

import functools
import json
import resource
import time
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import TypeAlias

import pyarrow as pa
from pyspark import TaskContext

from chainsift import _core
from chainsift._errors import Error, UsageError
from chainsift._ledger import request
from chainsift._options import Option

Letter: TypeAlias = tuple[int, int, int, bytes]
Batches: TypeAlias = Iterable[pa.RecordBatch]

ROWS = pa.schema(
    [
        ("to", pa.int32()),
        ("kind", pa.int32()),
        ("sender", pa.int64()),
        ("offset", pa.int64()),
        ("bytes", pa.binary()),
        ("route", pa.int32()),
    ]
)
DRIVER = -1
# Kinds of letter to the driver that the core does not know.
USAGE, FAILURE, MISUSE = -1, -2, -3

PART_BYTES = 1 << 20
BATCH_BYTES = 1 << 24
PIECE_ROWS = 1 << 21
PIECE_BYTES = 1 << 28


def _context() -> TaskContext:
    context = TaskContext.get()
    assert context is not None
    return context


@functools.cache
def route_to(partition: int) -> int:
    """The number that Spark hashes to `partition`, found by undoing each step of its Murmur3.

    Hashing the partitions' own numbers would give some tasks several of them, and others none.
    """

    def divided(word: int, factor: int) -> int:
        return word * pow(factor, -1, 1 << 32) % (1 << 32)

    def turned_right(word: int, bits: int) -> int:
        return (word >> bits | word << (32 - bits)) % (1 << 32)

    word = partition % (1 << 32)
    word = divided(word ^ word >> 16, 0xC2B2AE35)
    word = divided(word ^ word >> 13 ^ word >> 26, 0x85EBCA6B)
    word = divided((word ^ word >> 16 ^ 4) - 0xE6546B64, 5)
    word = divided(turned_right(word, 13) ^ 42, 0x1B873593)
    word = divided(turned_right(word, 15), 0xCC9E2D51)
    return word - (word >> 31 << 32)


def _rows_of(letters: list[Letter]) -> Iterator[pa.RecordBatch]:
    rows: list[tuple[int, int, int, int, bytes, int]] = []
    size = 0
    while letters:
        to, kind, sender, content = letters.pop()
        for offset in range(0, len(content), PART_BYTES):
            part = content[offset : offset + PART_BYTES]
            rows.append((to, kind, sender, offset, part, route_to(to)))
            size += len(part)
            if size >= BATCH_BYTES or (not letters and offset + PART_BYTES >= len(content)):
                yield pa.record_batch([list(cells) for cells in zip(*rows, strict=True)], ROWS)
                rows, size = [], 0


def letters_in(batches: Batches) -> Iterator[Letter]:
    parts = defaultdict(list)
    for batch in batches:
        for to, kind, sender, offset, content, _ in zip(*batch.to_pydict().values(), strict=True):
            parts[to, kind, sender].append((offset, content))
    while parts:
        (to, kind, sender), numbered = parts.popitem()
        yield to, kind, sender, b"".join(content for _, content in sorted(numbered))


def _reporting(work: Callable[[], Iterable[list[Letter]]]) -> Iterator[pa.RecordBatch]:
    """Bad input goes to the driver as a letter, since Spark would only try the task again."""
    task = _context().partitionId()
    started = time.process_time()
    try:
        for letters in work():
            yield from _rows_of(letters)
    except Error as error:
        kind = MISUSE if isinstance(error, UsageError) else FAILURE
        yield from _rows_of([(DRIVER, kind, task, str(error).encode())])
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * 1024
    usage = json.dumps([time.process_time() - started, peak])
    yield from _rows_of([(DRIVER, USAGE, task, usage.encode())])


def _pieces(batches: Batches) -> Iterator[pa.Table]:
    held, rows, size = [], 0, 0
    for batch in batches:
        held.append(batch)
        rows += batch.num_rows
        size += batch.get_total_buffer_size()
        if rows >= PIECE_ROWS or size >= PIECE_BYTES:
            yield pa.Table.from_batches(held)
            held, rows, size = [], 0, 0
    if rows > 0:
        yield pa.Table.from_batches(held)


def read(
    batches: Batches, names: list[str], partitions: int, options: Mapping[str, Option]
) -> Iterator[pa.RecordBatch]:
    def work() -> Iterator[list[Letter]]:
        for number, piece in enumerate(_pieces(batches), _context().partitionId() << 32):
            made = request("reading", piece.rename_columns(names), None, options)
            yield _core.deal_piece(made, partitions, number, _context().cpus())

    return _reporting(work)


def run(batches: Batches, orders: bytes) -> Iterator[pa.RecordBatch]:
    def work() -> Iterator[list[Letter]]:
        inboxes = defaultdict(list)
        for letter in letters_in(batches):
            inboxes[letter[0]].append(letter)
        for partition, inbox in inboxes.items():
            emptying = (inbox.pop() for _ in range(len(inbox)))  # noqa: B023
            yield _core.run_task(orders, partition, emptying, _context().cpus())

    return _reporting(work)


def open_scores(batches: Batches, outcome: bytes) -> Iterator[pa.RecordBatch]:
    for *_, content in letters_in(batches):
        yield from _core.open_scores(outcome, content, _context().cpus()).to_batches()
