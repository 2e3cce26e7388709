"""Usage: neighbours.py LIBRARY... Imports them in that order, and has each do real work."""

import importlib
import io
import logging
import re
import sys
from pathlib import Path

for name in sys.argv[1:]:
    importlib.import_module(name)

# ruff: noqa: E402
import lightgbm
import numpy as np
import pyarrow.compute as pc
import pyarrow.csv
import pyarrow.parquet as pq
import xgboost

import chainsift

logging.disable()
transfers = pq.read_table("transfers.parquet")
labels = pyarrow.csv.read_csv("labels.csv")
for classifier in ("lightgbm", "xgboost"):
    model = chainsift.train(transfers, labels, "statistical", classifier=classifier, trees=20)
    scores = model.score("transfers.parquet")
    assert model.held_out is not None and model.held_out["roc_auc"][0].as_py() > 0.9
    pq.write_table(scores, copy := io.BytesIO())
    assert pq.read_table(copy).equals(model.score(transfers))

    table = chainsift.features(transfers)
    rows = np.column_stack([column.to_numpy() for column in table.columns[1:]])
    abnormal = labels.filter(pc.equal(labels["label"], 1))["address"]
    truth = pc.is_in(table["address"], abnormal).to_numpy()
    for theirs in (
        lightgbm.train({"verbose": -1}, lightgbm.Dataset(rows, truth), 30).predict(rows),
        xgboost.train({}, xgboost.DMatrix(rows, truth), 10).inplace_predict(rows),
    ):
        assert np.mean((theirs > 0.5) == truth) > 0.95

# An exception must unwind through our Parquet and our libstdc++.
Path("cut.parquet").write_bytes(Path("transfers.parquet").read_bytes()[:5000])
try:
    chainsift.Ledger("cut.parquet")
    sys.exit("a file that was cut off was read")
except chainsift.Error as error:
    assert "cut off" in str(error)

loaded = set(re.findall(r"/\S+\.so\S*", Path("/proc/self/maps").read_text()))
for library in ("libarrow", "lib_lightgbm", "libxgboost", "libgomp", "libstdc++"):
    copies = {"chainsift.libs" in path for path in loaded if f"/{library}" in path}
    assert copies == {True, False}, f"ours and theirs should both be loaded: {library}"
print(f"Works with PyArrow {pyarrow.__version__}, imported as {' '.join(sys.argv[1:])}.")
