"""Times chainsift beside its peers, and prints each target with what was measured.

Usage: python bench/compare.py SOURCE WORK [CASE...]

SOURCE is a folder of real transfers: transfers.parquet (from, to, value, timestamp) and labels.csv
(address, label). Large ledgers are made from it in WORK, once. bench/requirements.txt lists the
packages. Run it on an idle machine; VERBOSE=1 shows each program's own messages.
"""

import shutil
import sys
from collections.abc import Callable
from functools import cache, partial
from pathlib import Path

import ledgers
import polars as pl
from measure import Cost, chainsift, measure, median_of

PAPER_TRANSFERS = 14_300_000
EXTREME_TRANSFERS = 5_000_000
PEERS = Path(__file__).parent / "peers"
SOURCE, WORK = Path(), Path()


def ledger(name: str) -> Path:
    folder = WORK / name
    if not (folder / "labels.csv").exists():
        if name in ("paper", "tenfold"):
            ledgers.write_copies(SOURCE, PAPER_TRANSFERS * (1 if name == "paper" else 10), folder)
        else:
            ledgers.write_shape(name, SOURCE, EXTREME_TRANSFERS, folder)
    return folder


def show(what: str, figure: object) -> None:
    print(f"  {what:44}{figure}", flush=True)


def judge(what: str, value: float, least: float = 0, most: float = float("inf")) -> None:
    target = f"at least {least:g}" if least else f"at most {most:g}"
    show(what, f"{value:,.2f}  ({'meets' if least <= value <= most else 'MISSES'} {target})")


@cache
def job(name: str, method: str, threads: int = 0) -> Cost:
    """From the Parquet file to a score for every account."""
    folder = ledger(name)
    store, model, labels = folder / "store", folder / f"{method}.model", folder / "labels.csv"
    shutil.rmtree(store, ignore_errors=True)
    (folder / "scores.csv").unlink(missing_ok=True)
    total = Cost()
    steps: list[list[object]] = [
        ["import", folder / "transfers.parquet", "-o", store],
        ["train", store, "--labels", labels, "--method", method, "-o", model],
        ["score", store, "--model", model, "-o", folder / "scores.csv"],
    ]
    for step in steps:
        cost = chainsift(*step, "--threads", threads)
        show(f"  {step[0]}", cost)
        total += cost
    show(f"{method} on {name}" + (f" with --threads {threads}" if threads else ""), total)
    return total


def medians(*runs: Callable[[], Cost]) -> list[Cost]:
    """Of three rounds, in each of which all take a turn."""
    rounds = []
    for _ in range(3):
        job.cache_clear()
        rounds.append([run() for run in runs])
    return [sorted(costs, key=lambda cost: cost.seconds)[1] for costs in zip(*rounds, strict=True)]


def beside_peer(method: str, peer: str, speed: float) -> None:
    files = [ledger("paper") / name for name in ("transfers.parquet", "labels.csv", "peer.csv")]
    ours, theirs = medians(
        partial(job, "paper", method),
        partial(measure, sys.executable, PEERS / f"{peer}.py", *files),
    )
    show(f"{method}, median", ours)
    show(f"peers/{peer}.py, median", theirs)
    judge("times as fast", theirs.seconds / ours.seconds, least=speed)
    judge("share of its resident memory", ours.resident_mb / theirs.resident_mb, most=0.5)


def small() -> None:
    transfers, model = SOURCE / "transfers.parquet", WORK / "small.model"
    labels = SOURCE / "labels.csv"
    cost = chainsift("train", transfers, "--labels", labels, "--method", "hnnd", "-o", model)
    cost += chainsift("score", transfers, "--model", model, "-o", WORK / "small.csv")
    show("hnnd on the source, with no store", cost)
    judge("seconds", cost.seconds, most=12)
    judge("MB", cost.resident_mb, most=700)


def motifs() -> None:
    """Snap ML takes too long on more. Paths through accounts of over 64 transfers are searched by
    it alone, so the second ledger has no such account."""
    real = pl.read_parquet(SOURCE / "transfers.parquet").sort("timestamp")
    quiet = pl.concat([real["from"], real["to"]]).value_counts().filter(pl.col("count") <= 64)
    among_quiet = real.filter(
        pl.all_horizontal(pl.col("from", "to").is_in(quiet["from"].implode()))
    )
    transfers, seconds = WORK / "motifs.parquet", WORK / "seconds.txt"
    for name, table in {"first": real.head(100_000), "quiet": among_quiet.head(100_000)}.items():
        table.write_parquet(transfers)
        ours = median_of(3, "features", transfers, "--features", "motifs", "-o", WORK / "m.parquet")
        show(f"motifs on {len(table):,} {name} transfers", ours)
        show(
            "peers/snap_motifs.py",
            measure(sys.executable, PEERS / "snap_motifs.py", transfers, seconds),
        )
        show("  of which its search", f"{float(seconds.read_text()):.1f} s")
        judge("times its transfers a second", float(seconds.read_text()) / ours.seconds, least=10)


def extremes() -> None:
    for method in ("hnnd", "sift"):
        even = job("even", method)
        for shape in ("hub", "pair"):
            judge(f"{shape} against even", job(shape, method).seconds / even.seconds, most=2)


def tenfold() -> None:
    paper, large = job("paper", "sift"), job("tenfold", "sift")
    judge("times the paper-size ledger's time", large.seconds / paper.seconds, most=12)
    judge("GB of anonymous memory", large.anonymous_mb / 1000, most=12)


def threads() -> None:
    for method in ("hnnd", "sift"):
        one, two = medians(partial(job, "paper", method, 1), partial(job, "paper", method, 2))
        judge("two threads against one", one.seconds / two.seconds, least=1.8)


def lookups() -> None:
    job("paper", "sift")
    folder = ledger("paper")
    store, one = folder / "store", WORK / "one.txt"
    labelled = pl.read_csv(folder / "labels.csv")["address"].sample(21, seed=1)
    costs = []
    for address in labelled:
        one.write_text(address + "\n")
        costs.append(chainsift("score", store, "--model", folder / "sift.model", "--accounts", one))
    milliseconds = sorted(1000 * cost.seconds for cost in costs)
    judge("ms for one account, median of 21", milliseconds[10], most=200)
    judge("ms for one account, slowest of 21", milliseconds[-1], most=200)
    show("starting", median_of(9, "--version"))
    show("starting, opening and syncing the store", median_of(9, "import", store, "-o", store))

    real = pl.read_parquet(SOURCE / "transfers.parquet")
    ledgers.write_export(real, WORK / "export.csv")
    judge("ms for one export", 1000 * median_of(9, "score", WORK / "export.csv").seconds, most=100)
    for rows in (300, 100_000):
        later = real.tail(rows).with_columns(pl.col("timestamp") + rows)
        later.write_parquet(WORK / "more.parquet")
        show(f"adding {rows:,} transfers", chainsift("import", WORK / "more.parquet", "-o", store))
    job.cache_clear()


def commands() -> None:
    for name, folder in {"source": SOURCE, "paper": ledger("paper")}.items():
        store, model, labels = WORK / "commands", WORK / "commands.model", folder / "labels.csv"
        shutil.rmtree(store, ignore_errors=True)
        learning = [store, "--labels", labels]
        lines: dict[str, list[object]] = {
            "import": ["import", folder / "transfers.parquet", "-o", store],
            "import again": ["import", folder / "transfers.parquet", "-o", store],
            "inspect": ["inspect", store],
            "features": ["features", store, "-o", WORK / "features.parquet"],
            "evaluate": ["evaluate", *learning],
        }
        for method in ("xgb-graph", "gat", "svd-gan"):
            lines[f"train {method}"] = ["train", *learning, "--method", method, "-o", model]
            lines[f"score {method}"] = ["score", store, "--model", model, "-o", WORK / "s.parquet"]
        for what, line in lines.items():
            show(f"{what} on {name}", chainsift(*line))


CASES: dict[str, Callable[[], None]] = {
    "small": small,
    "hnnd": lambda: beside_peer("hnnd", "hnnd", 6),
    "sift": lambda: beside_peer("sift", "xgb_graph", 2.5),
    "motifs": motifs,
    "lookups": lookups,
    "extremes": extremes,
    "threads": threads,
    "tenfold": tenfold,
    "commands": commands,
}

if __name__ == "__main__":
    if len(sys.argv) < 3 or not set(sys.argv[3:]) <= set(CASES):
        sys.exit(f"{__doc__}\nCases: {', '.join(CASES)}")
    SOURCE, WORK = Path(sys.argv[1]), Path(sys.argv[2])
    WORK.mkdir(parents=True, exist_ok=True)
    for case in sys.argv[3:] or CASES:
        print(case)
        CASES[case]()
