"""XGB-Graph in Polars, SciPy and XGBoost. Usage: xgb_graph.py TRANSFERS LABELS SCORES"""

import sys

import numpy as np
import xgboost
from common import Ledger, lap, standardised_logs, statistics

BLOCK = 1 << 16


def main(transfers: str, labels: str, output: str) -> None:
    ledger = Ledger.read(transfers)
    lap("read")
    links = ledger.links()
    own = standardised_logs(statistics(ledger, ledger.events(), links))
    lap("statistics")
    degree = np.diff(links.indptr)
    links.data = np.repeat(1 / np.maximum(degree, 1), degree).astype(np.float32)
    one_hop = links @ own
    parts = own, one_hop, links @ one_hop
    lap("neighbour means")
    accounts, abnormal = ledger.labelled(labels)
    examples = xgboost.DMatrix(np.hstack([part[accounts] for part in parts]), abnormal)
    # XGBoost's own sizes: 100 trees of depth 6.
    model = xgboost.train({"objective": "binary:logistic"}, examples, 100)
    lap("trees")
    scores = [
        model.inplace_predict(np.hstack([part[first : first + BLOCK] for part in parts]))
        for first in range(0, len(own), BLOCK)
    ]
    lap("prediction")
    ledger.write_scores(np.concatenate(scores), output)
    lap("written")


if __name__ == "__main__":
    main(*sys.argv[1:])
