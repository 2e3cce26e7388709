"""Hands arrays to bench_learn (scripts/build release bench_learn) and reads its results."""

import subprocess
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar

import numpy as np

BINARY = Path(__file__).parent.parent / ".build/release/bin/bench_learn"
Result = TypeVar("Result")


def timed(work: Callable[..., Result], *args: Any, **keywords: Any) -> tuple[float, Result]:
    start = time.perf_counter()
    result = work(*args, **keywords)
    return time.perf_counter() - start, result


class Driver:
    """Takes NumPy arrays and SciPy CSR matrices by name."""

    def __init__(self, **arrays: Any) -> None:
        self.folder = tempfile.TemporaryDirectory()
        for name, array in arrays.items():
            if isinstance(array, np.ndarray):
                array = np.atleast_2d(array)
                rows, width = array.shape
                parts = np.arange(rows + 1) * width, np.tile(np.arange(width), rows), array.ravel()
            else:
                array = array.sorted_indices()
                parts = array.indptr, array.indices, array.data
            with Path(self.folder.name, name).open("wb") as file:
                file.write(np.uint32(array.shape[1]).tobytes())
                for part, kind in zip(parts, ("u8", "u4", "f4"), strict=True):
                    content = part.astype(kind).tobytes()
                    file.write(np.uint64(len(content)).tobytes() + content)

    def run(self, job: str, *options: str, repeats: int = 1) -> dict[str, float]:
        """The least of each printed figure."""
        figures: dict[str, float] = {}
        for _ in range(repeats):
            text = subprocess.check_output([BINARY, job, self.folder.name, *options], text=True)
            for name, value in map(str.split, text.splitlines()):
                figures[name] = min(float(value), figures.get(name, np.inf))
        return figures

    def result(self, name: str) -> Any:
        return np.fromfile(Path(self.folder.name, name), "f4")
