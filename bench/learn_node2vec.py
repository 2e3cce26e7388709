"""Usage: learn_node2vec.py DATA...

Node2Vec beside PecanPy on the unweighted graph. Embeddings are judged by a random forest's average
precision over the folds, and by the ROC-AUC with which cosines tell links from random pairs.
"""

import os
import sys
from typing import Any

import numpy as np
from learn_data import Data
from learn_driver import Driver, timed
from pecanpy import pecanpy
from sklearn.ensemble import RandomForestClassifier
from sklearn.metrics import average_precision_score, roc_auc_score
from sklearn.preprocessing import normalize


def peer(links: Any) -> tuple[float, Any]:
    """The faster of PecanPy's sparse modes; its table of pairs of links must fit in memory."""
    runs = []
    small = np.sum(np.diff(links.indptr).astype("f8") ** 2) < 2e8
    for mode in [pecanpy.SparseOTF] + [pecanpy.PreComp] * int(small):
        graph = mode(p=0.25, q=0.4, workers=len(os.sched_getaffinity(0)), random_state=1)
        graph.set_node_ids([str(node) for node in range(links.shape[0])])
        graph.indptr, graph.indices = links.indptr.astype("u4"), links.indices.astype("u4")
        graph.data = links.data
        # Its length counts steps, and ours nodes.
        graph.embed(dim=8, num_walks=1, walk_length=2)  # Warms up.
        runs.append(timed(graph.embed, dim=8, num_walks=10, walk_length=19, window_size=4))
    return min(runs, key=lambda run: run[0])


def quality(data: Data, embeddings: Any) -> str:
    rows, scores = embeddings[data.accounts], np.zeros(len(data.labels))
    for train, test in data.splits():
        forest = RandomForestClassifier(50, min_samples_leaf=3, random_state=1, n_jobs=-1)
        scores[test] = forest.fit(rows[train], data.labels[train]).predict_proba(rows[test])[:, 1]
    unit = normalize(embeddings)
    starts, ends = data.adjacency.nonzero()
    shuffled = np.random.default_rng(1).permutation(ends)
    cosines = np.concatenate([(unit[starts] * unit[to]).sum(axis=1) for to in (ends, shuffled)])
    links = roc_auc_score(np.repeat([1, 0], len(ends)), cosines)
    return (
        f"average precision {average_precision_score(data.labels, scores):.3f}, links {links:.3f}"
    )


for data_set in map(Data, sys.argv[1:]):
    unweighted = (data_set.adjacency > 0).astype("f4").sorted_indices()
    driver = Driver(matrix=unweighted)
    ours = driver.run("node2vec", repeats=2)["seconds"]
    found = driver.result("embeddings").reshape(-1, 8)
    print(f"{data_set.name}: ours {ours:.2f} s, {quality(data_set, found)}", flush=True)
    seconds, found = peer(unweighted)
    print(f"  PecanPy {seconds:.2f} s ({seconds / ours:.1f} times), {quality(data_set, found)}")
