"""chainsift.spark on a real cluster. tests/distribute checks the features one by one."""

import logging
import os
import threading
import time
import warnings
from collections.abc import Iterator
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
    renamed = read(spark, simulated).withColumnRenamed("from", "giver")
    model = chainsift.spark.train(renamed, labels, columns={"from": "giver"}, **options)
    expected = chainsift.train(transfers, labels, **options).score(transfers)
    assert chainsift.Model.from_bytes(model.to_bytes()).score(transfers).equals(expected)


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
    caplog: pytest.LogCaptureFixture,
) -> None:
    cluster, spark = running
    model, expected = alone
    tracker = spark.sparkContext.statusTracker()
    steps_before_the_kill: list[str] = []

    def steps() -> list[str]:
        return [message for message in caplog.messages if message.startswith("Step")]

    def both_are_busy() -> bool:
        stages = map(tracker.getStageInfo, tracker.getActiveStageIds())
        return sum(stage.numActiveTasks for stage in stages if stage) == 2

    # By then the worker holds half of the letters of four steps, and is in the middle of a task.
    def kill() -> None:
        while not finished.is_set() and not (len(steps()) >= 4 and both_are_busy()):
            time.sleep(0.02)
        cluster.kill_latest()
        steps_before_the_kill.extend(steps())

    finished = threading.Event()
    killer = threading.Thread(target=kill)
    with caplog.at_level(logging.INFO, "chainsift"):
        killer.start()
        try:
            scores = chainsift.spark.score(read(spark, large), model=model, partitions=4)
        finally:
            finished.set()
            killer.join()
    assert 4 <= len(steps_before_the_kill) < len(steps())
    driver_and_executors = spark.sparkContext._jsc.sc().statusTracker().getExecutorInfos()
    assert len(driver_and_executors) == 2
    assert_same(scores, expected)
