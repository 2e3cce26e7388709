"""Usage: learn_svd.py DATA...

The rank-64 SVD beside scikit-learn's randomized_svd, which gets its default 7 iterations, and
then more until it is as exact as ours.
An error is the largest relative one against SciPy's svds.
"""

import sys
from typing import Any

import numpy as np
from learn_data import Data
from learn_driver import Driver, timed
from scipy.sparse.linalg import svds
from sklearn.utils.extmath import randomized_svd


def compare(data: Data) -> None:
    exact = svds(data.adjacency.astype("f8"), 64, tol=1e-4, return_singular_vectors=False)
    exact = np.sort(exact)[::-1]

    def error(values: Any) -> float:
        return float(np.max(np.abs(values / exact - 1)))

    def peer(iterations: int) -> tuple[float, Any]:
        return timed(randomized_svd, data.adjacency, 64, n_iter=iterations, random_state=1)

    driver = Driver(matrix=data.adjacency)
    ours = driver.run("svd", repeats=3)["seconds"]
    our_error = error(driver.result("values"))
    print(f"{data.name}: ours {ours:.3f} s, error {our_error:.3%}")
    for iterations in (7, 14, 28, 56):
        seconds, factors = peer(iterations)
        print(
            f"  scikit-learn, {iterations} iterations: {seconds:.3f} s ({seconds / ours:.1f} times)"
            f", error {error(factors[1]):.3%}"
        )
        if error(factors[1]) <= our_error:
            break


for folder in sys.argv[1:]:
    compare(Data(folder))
