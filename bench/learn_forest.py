"""Usage: learn_forest.py DATA

Scores every account's SVD features, and explains 4,000, with the same 300 trees in our forest and
in LightGBM. Then times each other classifier on every account.
"""

import sys

from learn_data import Data
from learn_driver import Driver

data = Data(sys.argv[1])
rows = data.svd()
driver = Driver(train=rows[data.accounts], labels=data.labels, test=rows)
print(f"{len(data.labels):,} examples, {len(rows):,} rows")
for name, figure in driver.run("forest", repeats=2).items():
    print(f"{name} {figure:.3g}")
for kind in ("xgboost", "forest", "tree", "adaboost", "logistic", "knn", "svm"):
    times = driver.run("classify", f"classifier={kind}")
    print(f"{kind}: fit {times['fit']:.2f} s, score {times['score']:.2f} s", flush=True)
