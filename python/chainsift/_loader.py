"""Loads the compiled module. The package imports this before anything else that needs it."""

import os

# The tree libraries spin at each barrier, and on a busy machine a long spin makes them 20 times
# slower. OpenMP reads this once, as it loads; other libraries and child processes are spared it.
_unset = "GOMP_SPINCOUNT" not in os.environ and "OMP_WAIT_POLICY" not in os.environ
if _unset:
    os.environ["GOMP_SPINCOUNT"] = "3000"
try:
    from chainsift import _core as core
finally:
    if _unset:
        del os.environ["GOMP_SPINCOUNT"]

__all__ = ["core"]
