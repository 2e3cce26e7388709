import logging
import os
import signal
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pyarrow as pa
import pytest
from conftest import BINARY

import chainsift


def test_threads_share_a_ledger_and_a_model(simulated: Path) -> None:
    model = chainsift.load(simulated / "sift.model")
    riskiest = model.score(simulated / "transfers.parquet")["address"].to_pylist()[:8]

    def work(ledger: chainsift.Ledger, i: int) -> object:
        trained = chainsift.train(ledger, simulated / "labels.csv", "original", trees=5, seed=i)
        scores = model.score(ledger, riskiest[i : i + 1], base_rate=0.01 * (i + 1))
        return trained.to_bytes(), scores, str(model.explain(riskiest[i], ledger))

    shared, own = (chainsift.Ledger(simulated / "transfers.parquet") for _ in range(2))
    with ThreadPoolExecutor(8) as pool:
        together = list(pool.map(work, [shared] * 8, range(8)))
    assert together == [work(own, i) for i in range(8)]


def test_each_thread_gets_its_own_notes(caplog: pytest.LogCaptureFixture) -> None:
    def read(rows: int) -> None:
        chainsift.Ledger(pa.table({"from": ["a"] * rows, "to": ["b"] * rows}))

    threads = [threading.Thread(target=read, args=[n], name=str(n)) for n in range(2, 10)]
    with caplog.at_level(logging.INFO, "chainsift"):
        for thread in threads:
            thread.start()
        for thread in threads:
            thread.join()
    heard = {record.threadName: record.getMessage() for record in caplog.records}
    assert heard == {str(n): f"Read {n} transfers among 2 accounts." for n in range(2, 10)}


# Each would run for many minutes. Another thread, which needs the GIL, says when it is under way.
ENDLESS = """
import sys, threading, time
import chainsift

def announce():
    start = time.process_time()
    while time.process_time() < start + 0.5:
        time.sleep(0.02)
    print("working", flush=True)

ledger = chainsift.Ledger("transfers.parquet")
threading.Thread(target=announce, daemon=True).start()
try:
    chainsift.train(ledger, "labels.csv", {})
except KeyboardInterrupt:
    print("stopped", len(chainsift.score(ledger)) == ledger.account_count)
"""


@pytest.mark.parametrize(
    "options",
    [
        "trees=100_000, tree_rate=1e-5",
        "method='original', classifier='xgboost', trees=100_000, tree_rate=1e-5, tree_depth=30",
        "method='lstm', epochs=10_000",
        "method='original', balancer='gan', gan_steps=10_000_000",
    ],
)
def test_ctrl_c(simulated: Path, options: str) -> None:
    script = [sys.executable, "-c", ENDLESS.format(options)]
    with subprocess.Popen(script, cwd=simulated, stdout=subprocess.PIPE, text=True) as child:
        try:
            assert child.stdout and child.stdout.readline() == "working\n"
            child.send_signal(signal.SIGINT)
            assert child.communicate(timeout=20)[0] == "stopped True\n"
        finally:
            child.kill()


def test_exit_with_a_daemon_thread_at_work(simulated: Path) -> None:
    script = """
import atexit, threading, time
atexit.register(lambda: worker.join(20) or print(worker.is_alive()))  # Runs after the package's.
import chainsift
arguments = "transfers.parquet", "labels.csv", "lstm"
worker = threading.Thread(None, chainsift.train, None, arguments, {"epochs": 10_000}, daemon=True)
worker.start()
while time.process_time() < 1:
    time.sleep(0.02)
"""
    done = subprocess.run([sys.executable, "-c", script], cwd=simulated, capture_output=True)
    assert (done.returncode, done.stdout, done.stderr) == (0, b"False\n", b"")


@pytest.mark.parametrize(
    "program",
    [[sys.executable, "-c", "import chainsift"], [str(BINARY), "train", "absent.csv", "-o", "m"]],
)
def test_openmp_spins_briefly(program: list[str]) -> None:
    environment = {name: value for name, value in os.environ.items() if "OMP_" not in name}
    environment["OMP_DISPLAY_ENV"] = "verbose"
    shown = subprocess.run(program, env=environment, capture_output=True, text=True).stderr
    assert shown.rpartition("GOMP_SPINCOUNT = ")[2].startswith("'3000'")
