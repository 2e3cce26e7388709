"""A Spark standalone cluster on loopback, for the tests and bench/spark.py."""

import contextlib
import os
import re
import signal
import subprocess
import sys
import time
from collections.abc import Iterator, Mapping
from pathlib import Path

import pyspark
from pyspark.sql import SparkSession

LOOPBACK = "127.0.0.1"
SPARK_HOME = Path(pyspark.__file__).parent
# Short-lived JVMs on few cores spend most of their time in the optimising compiler.
JAVA_OPTIONS = "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC -Djava.net.preferIPv4Stack=true"


class Standalone:
    """A master and its workers. Each leads a process group, which its executors join."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.processes: list[subprocess.Popen[bytes]] = []
        self.url = ""

    def start_master(self) -> None:
        log = self._start("master.Master")
        self.url = _wait_for(log, r"Starting Spark master at (spark://\S+)")

    def start_worker(self) -> None:
        work = self.folder / f"work-{len(self.processes)}"
        log = self._start("worker.Worker", "-c", "1", "-m", "2g", "-d", str(work), self.url)
        _wait_for(log, r"(Successfully registered) with master")

    def kill_latest(self) -> None:
        """As a power cut would: a worker's executor and the files that it served go with it."""
        process = self.processes.pop()
        with contextlib.suppress(ProcessLookupError):
            os.killpg(process.pid, signal.SIGKILL)
        process.wait()

    def stop(self) -> None:
        while self.processes:
            self.kill_latest()

    def _start(self, role: str, *arguments: str) -> Path:
        log = self.folder / f"{len(self.processes)}-{role}.log"
        command = [str(SPARK_HOME / "bin/spark-class"), f"org.apache.spark.deploy.{role}"]
        command += ["--host", LOOPBACK, "--port", "0", "--webui-port", "0", *arguments]
        with log.open("wb") as output:
            self.processes.append(
                subprocess.Popen(command, stdout=output, stderr=output, start_new_session=True)
            )
        return log


def _wait_for(log: Path, pattern: str) -> str:
    deadline = time.monotonic() + 120
    while not (found := re.search(pattern, log.read_text())):
        assert time.monotonic() < deadline, log.read_text()
        time.sleep(0.2)
    return found[1]


@contextlib.contextmanager
def running_cluster(
    folder: Path, settings: Mapping[str, str] = {}
) -> Iterator[tuple[Standalone, SparkSession]]:
    """A master, two workers of one core each, and a session on them."""
    os.environ.update(
        SPARK_HOME=str(SPARK_HOME),
        SPARK_LOCAL_IP=LOOPBACK,
        SPARK_LOCAL_HOSTNAME=LOOPBACK,
        SPARK_LOCAL_DIRS=str(folder),
        SPARK_DAEMON_JAVA_OPTS=f"{JAVA_OPTIONS} -Dspark.master.rest.enabled=false",
        PYSPARK_PYTHON=sys.executable,
    )
    cluster = Standalone(folder)
    with contextlib.ExitStack() as stack:
        stack.callback(cluster.stop)
        cluster.start_master()
        cluster.start_worker()
        cluster.start_worker()
        usual = {
            "spark.ui.enabled": "false",
            "spark.ui.showConsoleProgress": "false",
            "spark.driver.host": LOOPBACK,
            "spark.driver.bindAddress": LOOPBACK,
            "spark.driver.extraJavaOptions": JAVA_OPTIONS,
            "spark.executor.extraJavaOptions": JAVA_OPTIONS,
            "spark.executor.memory": "2g",
            "spark.executorEnv.PYTHONPATH": os.environ.get("PYTHONPATH", ""),
            "spark.shuffle.io.maxRetries": "0",
            "spark.sql.warehouse.dir": str(folder / "warehouse"),
        }
        session = SparkSession.builder.master(cluster.url).config(map={**usual, **settings})
        spark = stack.enter_context(session.getOrCreate())
        yield cluster, spark
