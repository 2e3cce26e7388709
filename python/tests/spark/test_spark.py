"""chainsift.spark on a real cluster. tests/distribute checks the features one by one."""

import itertools
import os
import threading
import time
import warnings
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import psutil
import pyarrow as pa
import pyarrow.compute as pc
import pytest
from pyspark.sql import DataFrame, SparkSession
from pyspark.sql import functions as sql
from standalone import LOOPBACK, Standalone, running_cluster

import chainsift
import chainsift.spark
from chainsift.spark import _cluster
from chainsift.spark._tasks import Batches, route_to

SHARED = Path(os.environ.get("CHAINSIFT_SHARED", Path(__file__).resolve().parents[4] / "shared"))


@pytest.fixture(scope="module")
def running(tmp_path_factory: pytest.TempPathFactory) -> Iterator[tuple[Standalone, SparkSession]]:
    with running_cluster(tmp_path_factory.mktemp("spark")) as both:
        yield both


@pytest.fixture(scope="module")
def spark(running: tuple[Standalone, SparkSession]) -> SparkSession:
    return running[1]


@pytest.fixture(scope="module")
def large(simulated: Path) -> Path:
    real = SHARED / "data/eth-accounts"
    if not real.exists():
        warnings.warn(f"{real} is absent, so a simulated ledger stands in", stacklevel=1)
    return real if real.exists() else simulated


@pytest.fixture(scope="module")
def alone(large: Path) -> tuple[chainsift.Model, pa.Table]:
    ledger = chainsift.Ledger(large / "transfers.parquet")
    model = chainsift.train(ledger, large / "labels.csv")
    return model, model.score(ledger)


def read(spark: SparkSession, folder: Path) -> DataFrame:
    return spark.read.parquet(str(folder / "transfers.parquet"))


def assert_same(scores: DataFrame, expected: pa.Table) -> None:
    found = scores.toArrow().sort_by("address")
    scores.unpersist()
    expected = expected.sort_by("address")
    assert found.schema.names == expected.schema.names
    assert pc.sum(expected["flagged"]).as_py() > 0
    # Not only within 1e-4: every cell is equal.
    for name in expected.schema.names:
        assert found[name].equals(expected[name]), name


def test_scores_match_one_machine(
    spark: SparkSession, large: Path, alone: tuple[chainsift.Model, pa.Table]
) -> None:
    model, expected = alone
    assert_same(chainsift.spark.score(read(spark, large), model=model), expected)
    assert not spark.sparkContext._jsc.getPersistentRDDs()


def test_the_built_in_model_reads_an_export_and_takes_labels(
    spark: SparkSession, simulated: Path
) -> None:
    once = read(spark, simulated).select(
        sql.sha2(sql.concat_ws(",", "*"), 256).alias("hash"),
        sql.col("from").alias("from_address"),
        sql.col("to").alias("to_address"),
        (sql.col("value") * 1e18).cast("decimal(38,0)").alias("value"),
        sql.col("timestamp").cast("timestamp").alias("block_timestamp"),
    )
    transfers = once.union(once.sample(0.1, seed=1))
    labels = spark.read.csv(str(simulated / "labels.csv"), header=True).sample(0.3, seed=1)
    expected = chainsift.score(transfers.toArrow(), labels.toArrow(), base_rate=0.01, reasons=5)
    found = chainsift.spark.score(transfers, labels, partitions=3, base_rate=0.01, reasons=5)
    assert_same(found, expected)


def test_training_gives_one_machines_model(spark: SparkSession, simulated: Path) -> None:
    transfers, labels = simulated / "transfers.parquet", simulated / "labels.csv"
    options: dict[str, Any] = {"trees": 20, "threshold": "classifier", "seed": 3}
    renamed = read(spark, simulated).withColumnRenamed("from", "tx.giver")
    known = spark.read.csv(str(labels), header=True)
    halves = [known.where("label = 1"), known.where("label = 0")]
    model = chainsift.spark.train(renamed, halves, columns={"from": "tx.giver"}, **options)
    expected = chainsift.train(transfers, labels, **options).score(transfers)
    assert chainsift.Model.from_bytes(model.to_bytes()).score(transfers).equals(expected)


def test_each_partition_gets_a_task_of_its_own(spark: SparkSession) -> None:
    partitions = [*range(7), 1_499, 65_535]
    routes = spark.createDataFrame(
        pa.table({"to": partitions, "route": pa.array(map(route_to, partitions), pa.int32())})
    )
    placed = routes.repartition(7, "route").select(
        "to", sql.spark_partition_id(), sql.hash("route")
    )
    assert sorted(map(tuple, placed.collect())) == [(to, to % 7, to) for to in partitions]


def test_refusals_name_their_cause(spark: SparkSession, simulated: Path) -> None:
    transfers, labels = read(spark, simulated), simulated / "labels.csv"
    with pytest.raises(chainsift.UsageError, match="hnnd cannot be distributed"):
        chainsift.spark.train(transfers, labels, "hnnd")
    with pytest.raises(chainsift.UsageError, match="`accounts` cannot be distributed"):
        chainsift.spark.score(transfers, accounts=["a"])
    with pytest.raises(chainsift.UsageError, match="none"):
        chainsift.spark.score(transfers, labels, model="none")
    with pytest.raises(chainsift.UsageError, match="`partitions`"):
        chainsift.spark.score(transfers, partitions=0)
    with pytest.raises(TypeError, match="Spark DataFrame"):
        chainsift.spark.score(labels)
    with pytest.raises(chainsift.Error, match="is negative"):
        chainsift.spark.score(transfers.withColumn("value", sql.lit(-1)))
    with pytest.raises(chainsift.Error, match="`decimal_mark`"):
        chainsift.spark.score(transfers.withColumn("value", sql.lit("1,5")))
    with pytest.raises(chainsift.UsageError, match="`unit` takes"):
        chainsift.spark.score(transfers, unit="pebbles")
    with pytest.raises(chainsift.Error, match="no transfers"):
        chainsift.spark.score(transfers.limit(0))
    assert not spark.sparkContext._jsc.getPersistentRDDs()


def test_the_cluster_listens_on_loopback_only(spark: SparkSession) -> None:
    hosts = {
        connection.laddr.ip
        for process in psutil.Process().children(recursive=True)
        for connection in process.net_connections()
        if connection.status == psutil.CONN_LISTEN
    }
    assert hosts == {LOOPBACK}


def test_scores_match_when_a_worker_is_killed_in_mid_job(
    running: tuple[Standalone, SparkSession],
    large: Path,
    alone: tuple[chainsift.Model, pa.Table],
    monkeypatch: pytest.MonkeyPatch,
    tmp_path: Path,
) -> None:
    cluster, spark = running
    model, expected = alone
    steps, plain_map = itertools.count(), _cluster._map
    killed = tmp_path / "killed"
    held_at_the_kill: list[Path] = []

    # By then a worker holds half of the letters of four steps. Its task waits in the middle, since
    # on a small ledger it would be over before anyone saw it run.
    def holding_map(
        rows: DataFrame, task: Callable[[Batches], Iterator[Any]], schema: Any
    ) -> DataFrame:
        def held(batches: Batches) -> Iterator[pa.RecordBatch]:
            for batch in task(batches):
                (tmp_path / f"held-{os.getpid()}").touch()
                deadline = time.monotonic() + 120
                while not killed.exists():
                    assert time.monotonic() < deadline, "the other worker got no task"
                    time.sleep(0.02)
                yield batch

        return plain_map(rows, held if next(steps) == 4 else task, schema)

    def kill() -> None:
        while len(list(tmp_path.glob("held-*"))) < 2:
            if finished.wait(0.02):
                return
        held_at_the_kill.extend(tmp_path.glob("held-*"))
        cluster.kill_latest()
        killed.touch()

    monkeypatch.setattr(_cluster, "_map", holding_map)
    finished = threading.Event()
    killer = threading.Thread(target=kill)
    killer.start()
    try:
        scores = chainsift.spark.score(read(spark, large), model=model, partitions=4)
    finally:
        finished.set()
        killer.join()
    assert len(held_at_the_kill) == 2
    driver_and_executors = spark.sparkContext._jsc.sc().statusTracker().getExecutorInfos()
    assert len(driver_and_executors) == 2
    assert_same(scores, expected)
