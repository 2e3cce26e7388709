"""Each classifier beside its Python peer: mean ROC-AUC over the folds, and seconds a fold."""

import argparse
import warnings
from typing import Any

import numpy as np
from learn_data import Data
from learn_driver import Driver, timed
from lightgbm import LGBMClassifier
from sklearn.ensemble import AdaBoostClassifier, RandomForestClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score
from sklearn.neighbors import KNeighborsClassifier
from sklearn.svm import SVC
from sklearn.tree import DecisionTreeClassifier
from xgboost import XGBClassifier

PEERS = {
    "svm": SVC(C=1, gamma=0.001),
    "logistic": LogisticRegression(C=1, tol=1e-4, max_iter=100),
    "tree": DecisionTreeClassifier(criterion="entropy", max_depth=100, random_state=1),
    "knn": KNeighborsClassifier(6, n_jobs=-1),
    "adaboost": AdaBoostClassifier(n_estimators=100, learning_rate=0.001, random_state=1),
    "xgboost": XGBClassifier(n_estimators=100, max_depth=20, learning_rate=0.01),
    "forest": RandomForestClassifier(100, random_state=1, n_jobs=-1),
    "lightgbm": LGBMClassifier(n_estimators=300, num_leaves=50, learning_rate=0.03, verbose=-1),
}


def peer_scores(kind: str, train: Any, labels: Any, test: Any) -> Any:
    model = PEERS[kind].fit(train, labels)
    return model.decision_function(test) if kind == "svm" else model.predict_proba(test)[:, 1]


def compare(data: Data, table: str, kinds: list[str], folds: int) -> None:
    rows = getattr(data, table)()[data.accounts]
    figures: dict[str, list[list[float]]] = {kind: [] for kind in kinds}
    for train, test in list(data.splits())[:folds]:
        driver = Driver(train=rows[train], labels=data.labels[train], test=rows[test])
        for kind in kinds:
            ours = driver.run("classify", f"classifier={kind}")
            seconds, theirs = timed(peer_scores, kind, rows[train], data.labels[train], rows[test])
            areas = [roc_auc_score(data.labels[test], s) for s in (driver.result("scores"), theirs)]
            figures[kind].append([*areas, ours["fit"] + ours["score"], seconds])
    for kind, runs in figures.items():
        area, peer_area, seconds, peer_seconds = np.mean(runs, axis=0)
        print(
            f"{data.name} {table} {kind:9} {area:.3f} against {peer_area:.3f}"
            f" ({area - peer_area:+.3f}), {seconds:.2f} s against {peer_seconds:.2f} s",
            flush=True,
        )


parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("data", nargs="+")
parser.add_argument("--tables", default="degrees", help="any of degrees, svd and rows")
parser.add_argument("--kinds", default=",".join(PEERS))
parser.add_argument("--folds", type=int, default=2)
arguments = parser.parse_args()
warnings.simplefilter("ignore")
for data_set in map(Data, arguments.data):
    for name in arguments.tables.split(","):
        compare(data_set, name, arguments.kinds.split(","), arguments.folds)
