"""Usage: learn_forest.py DATA

Scores the labelled accounts' SVD features, and explains 500, with the same 300 trees in our
forest and in LightGBM.
"""

import sys

from learn_data import Data
from learn_driver import Driver

data = Data(sys.argv[1])
rows = data.svd()[data.accounts]
driver = Driver(train=rows, labels=data.labels, test=rows)
print(f"{len(rows):,} rows")
for name, figure in driver.run("forest").items():
    print(f"{name} {figure:.3g}")
