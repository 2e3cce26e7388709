"""Usage: PYTHONPATH=.build/release/python python bench/python_package.py FOLDER [RUNS]

Times the Python package beside the command line on FOLDER's transfers.parquet and labels.csv, and
checks that both give the same model and scores. Each run is a fresh process.
"""

import os
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path

import pyarrow.parquet as pq
from measure import chainsift, measure

CHILD = """
import sys, time
from pathlib import Path
import chainsift
transfers, labels, work = map(Path, sys.argv[1:])
{before}
start = time.perf_counter(), time.process_time()
result = {call}
(work / "call").write_text(f"{{time.perf_counter() - start[0]}} {{time.process_time() - start[1]}}")
{after}
"""
FRAME = "import polars; transfers = polars.read_parquet(transfers)"
TRAIN = "chainsift.train(transfers, labels)"
SCORE = "chainsift.load(work / 'model').score(transfers)"
SAME_MODEL = "assert result.to_bytes() == (work / 'model').read_bytes()"
SAME_SCORES = "import pyarrow.parquet as p; assert result.equals(p.read_table(work / 's.parquet'))"


def main(folder: Path, runs: int, work: Path) -> None:
    os.environ.setdefault("GOMP_SPINCOUNT", "3000")  # As the launcher does.
    transfers, labels = folder / "transfers.parquet", folder / "labels.csv"
    times: dict[str, list[tuple[float, float]]] = {}

    def python(call: str, before: str = "", after: str = "") -> list[str]:
        code = CHILD.format(call=call, before=before, after=after)
        return [sys.executable, "-c", code, str(transfers), str(labels), str(work)]

    def add_call(name: str) -> None:
        seconds, processor = map(float, (work / "call").read_text().split())
        times.setdefault(name, []).append((seconds, processor))

    for _ in range(runs):
        for job, flags, call, check in (
            ("train", ["--labels", labels, "-o", work / "model"], TRAIN, SAME_MODEL),
            ("score", ["--model", work / "model", "-o", work / "s.parquet"], SCORE, SAME_SCORES),
        ):
            for name, cost in (
                (f"{job}, command", chainsift(job, transfers, *flags)),
                (f"{job}, Python with its start", measure(*python(call))),
            ):
                times.setdefault(name, []).append((cost.seconds, cost.processor_seconds))
            add_call(f"{job}, Python call on the file")
            subprocess.run(python(call, FRAME, check), check=True, capture_output=True)
            add_call(f"{job}, Python call on a Polars frame")
    rows = pq.read_metadata(work / "s.parquet").num_rows
    print(f"The model and all {rows:,} scores are the same. Medians of {runs} runs:")
    for name, costs in times.items():
        seconds, processor = (statistics.median(column) for column in zip(*costs, strict=True))
        print(f"{name:40} {seconds:6.2f} s {processor:6.2f} CPU s")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(sys.argv[1]), int(sys.argv[2]) if len(sys.argv) > 2 else 5, Path(scratch))
