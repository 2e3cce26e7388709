"""Train, score, explain and trace. Give it a folder from `chainsift simulate --format parquet`."""

import sys
from pathlib import Path

import chainsift

folder = Path(sys.argv[1])
ledger = chainsift.Ledger(folder / "transfers.parquet")
labels = folder / "labels.csv"

model = chainsift.train(ledger, labels)
model.save("my.model")
print(ledger, model, sep="\n")

scores = model.score(ledger)
flagged = scores.filter(scores["flagged"])
print(f"Flagged {len(flagged)} of {len(scores)} accounts.")

riskiest = scores["address"][0].as_py()
print(model.explain(riskiest, ledger))
print(chainsift.trace(riskiest, ledger, labels, hops=3).summary)
