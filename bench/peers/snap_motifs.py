"""Snap ML's GraphFeaturePreprocessor on the patterns of chainsift's `motifs`: fans, scatter-gather
and cycles of up to four accounts, within 30 days. Only the search is timed.

Usage: snap_motifs.py TRANSFERS SECONDS_FILE
"""

import os
import sys
import time
from pathlib import Path

import numpy as np
from common import Ledger
from snapml import GraphFeaturePreprocessor

WINDOW = 30 * 86400
BATCH = 2048


def main(transfers: str, output: str) -> None:
    table = Ledger.read(transfers).transfers.sort("timestamp").with_row_index()
    edges = table.select("index", "from", "to", "timestamp").to_numpy(order="c").astype(np.float64)
    settings: dict[str, object] = {
        "num_threads": os.cpu_count(),
        "vertex_stats": False,
        "degree": False,
        "temp-cycle": False,
        "lc-cycle_len": 4,
    }
    for pattern in ("fan", "scatter-gather", "lc-cycle"):
        settings |= {pattern: True, f"{pattern}_tw": WINDOW, f"{pattern}_bins": [2, 3, 4]}
    finder = GraphFeaturePreprocessor()
    finder.set_params(settings)
    started = time.perf_counter()
    for first in range(0, len(edges), BATCH):
        finder.transform(edges[first : first + BATCH])
    Path(output).write_text(str(time.perf_counter() - started))


if __name__ == "__main__":
    main(*sys.argv[1:])
