"""Carries the core's letters between partitions: a step is one shuffle and one mapInArrow."""

import functools
import json
import logging
import uuid
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Self

import pyarrow as pa
from pyspark import StorageLevel
from pyspark.sql import DataFrame
from pyspark.sql.functions import col
from pyspark.sql.pandas.types import from_arrow_schema

from chainsift import _core
from chainsift._errors import Error, UsageError
from chainsift._options import Option
from chainsift.spark import _tasks
from chainsift.spark._tasks import Batches, Letter

TRANSFERS_A_PARTITION = 2_000_000


class Cluster:
    """One job. Each step's letters stay on the executors' disks until the job ends."""

    def __init__(
        self, transfers: DataFrame, partitions: int | None, reading: Mapping[str, Option]
    ) -> None:
        if not isinstance(transfers, DataFrame):
            raise TypeError(f"transfers must be a Spark DataFrame, not {type(transfers).__name__}")
        if transfers.isStreaming:
            raise UsageError("a streaming DataFrame cannot be distributed")
        most = _core.most_partitions
        if partitions is not None and not (isinstance(partitions, int) and 1 <= partitions <= most):
            raise UsageError(f"`partitions` must be a whole number from 1 to {most:,}")
        self._transfers = transfers
        self._partitions = partitions
        self._reading = dict(reading)
        self._outputs: list[DataFrame] = []
        self._writer_of: dict[int, int] = {}

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        for output in reversed(self._outputs):
            output.unpersist()

    @functools.cached_property
    def partitions(self) -> int:
        if self._partitions is not None:
            return self._partitions
        cores = self._transfers.sparkSession.sparkContext.defaultParallelism
        waves = -(-self._transfers.count() // (TRANSFERS_A_PARTITION * cores))
        return min(max(waves, 1) * cores, _core.most_partitions)

    def read(self, name: str, writes: Sequence[int]) -> list[Letter]:
        names = self._transfers.columns
        task = functools.partial(
            _tasks.read, names=names, partitions=self.partitions, options=self._reading
        )
        # mapInArrow takes a dot in a column's name for a path into a struct.
        numbered = self._transfers.toDF(*(f"c{number}" for number in range(len(names))))
        return self._step(name, numbered, task, writes)

    def run(
        self, name: str, orders: bytes, reads: Sequence[int], writes: Sequence[int]
    ) -> list[Letter]:
        inboxes = self._letters(reads).repartition(self.partitions, "route")
        return self._step(name, inboxes, functools.partial(_tasks.run, orders=orders), writes)

    def scores(self, outcome: bytes, columns: pa.Schema) -> DataFrame:
        task = functools.partial(_tasks.open_scores, outcome=outcome)
        scores = _map(self._letters([_core.scores_kind]), task, columns).persist()
        scores.count()
        return scores

    def _letters(self, kinds: Sequence[int]) -> DataFrame:
        by_writer: dict[int, list[int]] = {}
        for kind in kinds:
            by_writer.setdefault(self._writer_of[kind], []).append(kind)
        parts = (self._outputs[i].where(col("kind").isin(own)) for i, own in by_writer.items())
        return functools.reduce(lambda joined, part: joined.union(part), parts)

    def _step(
        self,
        name: str,
        rows: DataFrame,
        task: Callable[[Batches], Iterator[pa.RecordBatch]],
        writes: Sequence[int],
    ) -> list[Letter]:
        # Not a checkpoint: what a lost executor held is worked out again from the steps before.
        output = _map(rows, task, _tasks.ROWS).persist(StorageLevel.DISK_ONLY)
        self._writer_of |= dict.fromkeys(writes, len(self._outputs))
        self._outputs.append(output)
        to_driver = output.where(col("to") == _tasks.DRIVER).toArrow()
        letters = sorted(_tasks.letters_in(to_driver.to_batches()))
        for _, kind, _, content in letters:
            if kind in (_tasks.FAILURE, _tasks.MISUSE):
                raise (UsageError if kind == _tasks.MISUSE else Error)(content.decode())
        _log_usage(name, [json.loads(one[3]) for one in letters if one[1] == _tasks.USAGE])
        return [letter for letter in letters if letter[1] != _tasks.USAGE]


def _map(
    rows: DataFrame, task: Callable[[Batches], Iterator[pa.RecordBatch]], schema: pa.Schema
) -> DataFrame:
    # Spark would answer an equal plan from an earlier job's cache, even if the files have changed.
    def unique_task(batches: Batches, _: uuid.UUID = uuid.uuid4()) -> Batches:  # noqa: B008
        return task(batches)

    return rows.mapInArrow(unique_task, from_arrow_schema(schema))


def _log_usage(step: str, usage: Sequence[tuple[float, int]]) -> None:
    if not usage:
        return
    seconds, peaks = zip(*usage, strict=True)
    logging.getLogger("chainsift").info(
        "Step %s: %d tasks took %.1f CPU s, the longest %.1f s. The largest worker held %d MB.",
        *(step, len(usage), sum(seconds), max(seconds), max(peaks) >> 20),
        extra={"task_seconds": seconds, "worker_bytes": max(peaks)},
    )
