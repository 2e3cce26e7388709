"""Usage: methods_table.py [--methods A,B] DATA... [-- OPTION...]

Prints a Markdown table of each method's average precision, pooled over the folds in the `fold`
column. A DATA folder holds transfers.parquet and labels.csv. Options go to `chainsift evaluate`.
"""

import argparse
import json
import subprocess
import sys
from pathlib import Path

METHODS = (
    "hnnd,hnnd-no-sda,hnnd-no-gcn,hnnd-no-t2gat,original,statistical,node2vec,e-gcn,gcn,gat,lstm,"
    "scsguard,xgb-graph,reconstruction-error,svd-gan"
)


def measure(binary: str, folder: Path, methods: str, options: list[str]) -> dict[str, float]:
    command = [binary, "evaluate", str(folder / "transfers.parquet"), "--json"]
    command += ["--labels", str(folder / "labels.csv"), "--fold-column", "fold"]
    # Average precision needs no threshold, so the refits that place one are saved.
    command += ["--method", methods, "--threshold", "classifier", *options]
    results = json.loads(subprocess.check_output(command))["methods"]
    return {result["method"]: result["average_precision"] for result in results}


def main() -> None:
    words = sys.argv[1:]
    end = words.index("--") if "--" in words else len(words)
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", nargs="+", type=Path)
    parser.add_argument("--methods", default=METHODS)
    parser.add_argument("--binary", default=str(Path(__file__).parent.parent / "chainsift"))
    given = parser.parse_args(words[:end])
    columns = [measure(given.binary, data, given.methods, words[end + 1 :]) for data in given.data]
    print("| Method |", " | ".join(folder.name for folder in given.data), "|")
    print("|---|" + "--:|" * len(columns))
    for method in columns[0]:
        print(f"| `{method}` |", " | ".join(f"{column[method]:.3f}" for column in columns), "|")


main()
