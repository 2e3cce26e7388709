"""What chainsift.spark costs for each transfer. docs/spark.md has the commands and the figures.

Scores a Parquet file on a standalone cluster on loopback. Bytes and JVM time are from Spark's event
log, and Python time is from the operating system. With --in-process the same steps run without
Spark, which is the quick way to see what many partitions do to the bytes.
"""

import argparse
import contextlib
import csv
import json
import logging
import statistics
import tempfile
import time
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path

import psutil
import pyarrow as pa
import pyarrow.parquet as pq
from pyspark.sql import DataFrame
from standalone import running_cluster

import chainsift
import chainsift.spark
from chainsift import _core
from chainsift._ledger import request

Letter = tuple[int, int, int, bytes]
LOG = logging.getLogger("chainsift")


class StepLog(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        seconds = getattr(record, "task_seconds", None)
        median = f" Median task {statistics.median(seconds):.2f} s." if seconds else ""
        print(record.getMessage() + median)


def python_seconds() -> float:
    """Of the executors' Python processes, those that have ended included."""
    total = 0.0
    for process in psutil.Process().children(recursive=True):
        with contextlib.suppress(psutil.NoSuchProcess):
            if "pyspark.daemon" in process.cmdline():
                total += sum(process.cpu_times()[:4])
    return total


def with_hub(transfers: DataFrame, size: int) -> DataFrame:
    """One more account, to which `size` others make a deposit each. A tenth are paid by another."""
    address = "concat('0x', sha1(cast({} as string)))".format
    rows = transfers.sparkSession.range(size)
    rest = ("rand(1) as value", "cast(1.5e9 + rand(2) * 1e8 as long) as timestamp")
    deposits = rows.selectExpr(f"{address('id')} as from", f"{address('-1')} as to", *rest)
    others = rows.where("id % 10 = 0").selectExpr(address("id + 1"), address("id"), *rest)
    return transfers.select("from", "to", "value", "timestamp").union(deposits).union(others)


def on_spark(arguments: argparse.Namespace, folder: Path) -> None:
    events = folder / "events"
    events.mkdir()
    settings = {
        "spark.eventLog.enabled": "true",
        "spark.eventLog.dir": str(events),
        "spark.eventLog.compress": "false",
    }
    with running_cluster(folder, settings) as (_, spark):
        transfers = spark.read.parquet(arguments.transfers)
        if arguments.hub:
            transfers = with_hub(transfers, arguments.hub)
        count = transfers.count()
        chainsift.spark.score(
            transfers, arguments.labels, model=arguments.model, partitions=arguments.partitions
        )
        in_python = python_seconds()
    shuffled = in_jvm = 0
    for log in events.glob("*/events_*"):
        for line in log.open():
            if line.startswith('{"Event":"SparkListenerTaskEnd"'):
                metrics = json.loads(line)["Task Metrics"]
                shuffled += metrics["Shuffle Write Metrics"]["Shuffle Bytes Written"]
                in_jvm += metrics["Executor CPU Time"] + metrics["Executor Deserialize CPU Time"]
    print(
        f"For each of {count:,} transfers: {shuffled / count:.0f} shuffle bytes, "
        f"{in_jvm / 1e3 / count:.1f} us in the JVMs' tasks, "
        f"{in_python * 1e6 / count:.1f} us in Python"
    )


class InProcess:
    def __init__(self, transfers: pa.Table, partitions: int) -> None:
        self.transfers = transfers
        self.partitions = partitions
        self.letters: dict[int, list[Letter]] = defaultdict(list)
        self.shuffled = 0
        self.seconds = 0.0

    def read(self, name: str, writes: Sequence[int]) -> list[Letter]:
        started = time.process_time()
        made = request("reading", self.transfers, None, {})
        sent = _core.deal_piece(made, self.partitions, 0, 1)
        self.seconds += time.process_time() - started
        return self.deliver(sent, writes)

    def run(
        self, name: str, orders: bytes, reads: Sequence[int], writes: Sequence[int]
    ) -> list[Letter]:
        inboxes, blocks = defaultdict(list), defaultdict(list)
        for kind in reads:
            for letter in self.letters[kind]:
                inboxes[letter[0]].append(letter)
                blocks[letter[0], letter[2]].append(letter[3])
        size = sum(len(pa.compress(b"".join(parts), "lz4_raw")) for parts in blocks.values())
        started = time.process_time()
        sent = [
            one for to, inbox in inboxes.items() for one in _core.run_task(orders, to, inbox, 1)
        ]
        seconds = time.process_time() - started
        LOG.info(f"Step {name}: {size / len(self.transfers):.0f} bytes a transfer, {seconds:.1f} s")
        self.shuffled += size
        self.seconds += seconds
        return self.deliver(sent, writes)

    def deliver(self, sent: list[Letter], writes: Sequence[int]) -> list[Letter]:
        self.letters |= {kind: [] for kind in writes}
        for letter in sent:
            self.letters[letter[1]].append(letter)
        return self.letters.pop(0, [])


def in_process(arguments: argparse.Namespace) -> None:
    transfers = pq.read_table(arguments.transfers)
    cluster = InProcess(transfers, arguments.partitions)
    made = request("score", [], arguments.labels, {})
    if arguments.model:
        made.set_model(chainsift.load(arguments.model)._native)
    _core.score_on_cluster(made, cluster)
    print(
        f"For each of {len(transfers):,} transfers: {cluster.shuffled / len(transfers):.0f} bytes "
        f"after LZ4, {cluster.seconds * 1e6 / len(transfers):.1f} us in C++"
    )


def summary(judged: list[tuple[float, bool, bool]]) -> str:
    """Of each account's score, whether it was flagged, and whether it is abnormal."""
    ranked = [abnormal for *_, abnormal in sorted(judged, key=lambda one: (-one[0], one[2]))]
    places = [place for place, abnormal in enumerate(ranked, 1) if abnormal]
    precision = statistics.mean(hits / place for hits, place in enumerate(places, 1))
    alarms, recall = (
        statistics.mean(flagged for _, flagged, abnormal in judged if abnormal == wanted)
        for wanted in (False, True)
    )
    return f"average precision {precision:.4f}, recall {recall:.1%}, false alarms {alarms:.1%}"


def compare_training(arguments: argparse.Namespace) -> None:
    transfers = pq.read_table(arguments.transfers)
    ledger = chainsift.Ledger(transfers)
    with open(arguments.labels) as file:
        rows = list(csv.DictReader(file))
    judged = defaultdict(list)
    for fold in sorted({row["fold"] for row in rows}):
        held_out, learned = (
            {row["address"]: int(row["label"]) for row in rows if (row["fold"] == fold) == wanted}
            for wanted in (True, False)
        )
        if arguments.folds == "abnormal":
            learned = {address: 1 for address, label in learned.items() if label}
        cluster = InProcess(transfers, arguments.partitions)
        native = _core.train_on_cluster(
            request("train", [], learned, {}), cluster, _core.usual_pool
        )
        print(f"Fold {fold}: {cluster.shuffled / len(transfers):.0f} bytes a transfer")
        models = {
            "one machine": chainsift.train(ledger, learned),
            "partitions": chainsift.Model(native),
        }
        for name, model in models.items():
            for row in model.score(ledger, accounts=list(held_out), reasons=0).to_pylist():
                judged[name].append(
                    (row["score"] or 0, row["flagged"], held_out[row["address"]] == 1)
                )
    for name, accounts in judged.items():
        print(f"{name}: {summary(accounts)}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("transfers")
    parser.add_argument("--model", help="otherwise the built-in one")
    parser.add_argument("--labels")
    parser.add_argument("--partitions", type=int, default=4)
    parser.add_argument("--hub", type=int, help="add an account with so many counterparties")
    parser.add_argument("--in-process", action="store_true")
    parser.add_argument(
        "--folds",
        choices=["all", "abnormal"],
        help="compare training on these labels with one machine's, by the file's fold column",
    )
    arguments = parser.parse_args()
    if arguments.folds:
        return compare_training(arguments)
    if arguments.in_process and arguments.hub:
        parser.error("--hub needs Spark")
    LOG.addHandler(StepLog())
    LOG.setLevel(logging.INFO)
    if arguments.in_process:
        return in_process(arguments)
    with tempfile.TemporaryDirectory() as folder:
        on_spark(arguments, Path(folder))


if __name__ == "__main__":
    main()
