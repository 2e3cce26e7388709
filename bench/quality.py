"""Usage: quality.py DATA [targets] [ablation] [few-labels] [built-in]

Measures `sift` and the built-in model, and prints the figures of docs/sift.md and the model card.
DATA holds a folder for each set, with transfers.parquet and labels.csv.
"""

import argparse
import json
import os
import subprocess
import tempfile
from pathlib import Path
from statistics import mean
from typing import Any

import polars as pl

ROOT = Path(__file__).parents[1]
PROGRAM = os.environ.get("CHAINSIFT", str(ROOT / "chainsift"))
SETS = ["eth-accounts", "elliptic", "eth-ponzi", "amlsim"]
FAMILIES = ["behaviour", "neighbourhood", "motifs", "nearby-labels"]
# Average precision needs no threshold, so the refits that place one are saved.
FOLDS = ["--fold-column", "fold", "--threshold", "classifier"]


def run(*words: object) -> bytes:
    done = subprocess.run([str(word) for word in words], capture_output=True)
    if done.returncode != 0:
        raise SystemExit(done.stderr.decode())
    return done.stdout


def evaluate(folder: Path, *options: object, labels: Path | None = None) -> dict[str, Any]:
    inputs = [folder / "transfers.parquet", "--labels", labels or folder / "labels.csv"]
    return dict(json.loads(run(PROGRAM, "evaluate", *inputs, "--json", *options))["methods"][0])


def scores(transfers: Path, work: Path, *options: object) -> pl.DataFrame:
    run(PROGRAM, "score", transfers, "--reasons", 0, "-o", work / "s.parquet", *options)
    return pl.read_parquet(work / "s.parquet")


def show(name: str, figures: dict[str, Any]) -> None:
    keys = ["average_precision", "roc_auc", "recall", "false_alarm_rate"]
    print(f"{name}:", ", ".join(f"{key} {figures[key]:.4f}" for key in keys), flush=True)


def targets(data: Path, work: Path) -> None:
    for name in SETS:
        show(name, evaluate(data / name, "--fold-column", "fold"))
    eth = data / "eth-accounts"
    show("forward", evaluate(eth, "--split-column", "forward"))
    for name in ["elliptic", "eth-accounts"]:
        figures = evaluate(data / name, "--fold-column", "fold", "--abnormal-only")
        show(f"{name}, abnormal labels alone", figures)

    transfers = eth / "transfers.parquet"
    run(PROGRAM, "train", transfers, "--labels", eth / "labels.csv", "-o", work / "m")
    labels = pl.read_csv(eth / "labels.csv")
    rest = scores(transfers, work, "--model", work / "m").join(labels, on="address", how="anti")
    paid = pl.read_parquet(transfers).join(labels.filter(label=1), left_on="to", right_on="address")
    payers = rest.join(paid, left_on="address", right_on="from", how="semi")
    for name, rows in [("unlabelled accounts", rest), ("phishers' payers", payers)]:
        print(f"flagged among {len(rows):,} {name}: {rows['flagged'].sum() / len(rows):.2%}")


def ablation(data: Path, work: Path) -> None:
    variants = {f"without {one}": [f for f in FAMILIES if f != one] for one in FAMILIES}
    variants["behaviour alone"] = ["behaviour"]
    variants["with t2gat, gcn-autoencoder"] = [*FAMILIES, "t2gat", "gcn-autoencoder"]
    for title, families in variants.items():
        found = [evaluate(data / name, *FOLDS, "--features", ",".join(families)) for name in SETS]
        print(f"| {title} |", *(f"{one['average_precision']:.3f} |" for one in found), flush=True)


def few_labels(data: Path, work: Path) -> None:
    """Trains on so many abnormal labels and as many normal ones, or none, and tests on fold 0."""

    def draw(name: str, count: int, seed: int, options: list[str]) -> float:
        labels = pl.read_csv(data / name / "labels.csv")
        pools = [labels.filter(pl.col("fold") != 0, label=label) for label in (0, 1)]
        parts = [pool.sample(min(count, len(pool)), seed=seed) for pool in pools]
        train = pl.concat(parts).with_columns(part=pl.lit("train"))
        test = labels.filter(fold=0).with_columns(part=pl.lit("test"))
        pl.concat([train, test]).write_csv(work / "few.csv")
        split = ["--split-column", "part", "--threshold", "classifier", *options]
        return float(evaluate(data / name, *split, labels=work / "few.csv")["average_precision"])

    for count in (20, 100):
        for title, options in [("as many normal", []), ("no normal", ["--abnormal-only"])]:
            found = [mean(draw(name, count, seed, options) for seed in range(3)) for name in SETS]
            print(f"| {count} abnormal, {title} |", *(f"{one:.3f} |" for one in found), flush=True)


def built_in(data: Path, work: Path) -> None:
    """Runs the whole recipe, threshold included, without each fold in turn."""
    transfers = data / "eth-accounts/transfers.parquet"
    labels = pl.read_csv(data / "eth-accounts/labels.csv")
    tested = []
    for fold in labels["fold"].unique():
        labels.filter(pl.col("fold") != fold).write_csv(work / "train.csv")
        test = labels.filter(fold=fold)
        test.select("address").write_csv(work / "test.csv")
        run(ROOT / "models/train-ethereum", transfers, work / "train.csv", work / "m")
        found = scores(transfers, work, "--model", work / "m", "--accounts", work / "test.csv")
        tested.append(test.join(found, on="address"))
    unjudged = (pl.col("status") == "too-little-history").mean().alias("too little history")
    figures = [pl.len(), pl.col("flagged").mean(), unjudged]
    print(pl.concat(tested).group_by("label", "source").agg(figures).sort("label", "source"))
    flags = scores(data / "eth-slice/transactions.parquet", work)["flagged"]
    print(f"eth-slice: {flags.sum()} of {len(flags):,} flagged")


def main() -> None:
    parts = {f.__name__.replace("_", "-"): f for f in (targets, ablation, few_labels, built_in)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("parts", nargs="*")
    given = parser.parse_args()
    with tempfile.TemporaryDirectory() as work:
        for part in given.parts or parts:
            parts[part](given.data, Path(work))


main()
