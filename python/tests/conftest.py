"""Run these with scripts/test-python, which builds the module and puts it on the path."""

import subprocess
from collections.abc import Callable
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
BINARY = ROOT / ".build/release/bin/chainsift"
SHARED = ROOT.parent / "shared"

Command = Callable[..., str]


@pytest.fixture(scope="session")
def command() -> Command:
    """Runs the command line, and gives its standard output."""

    def run(*arguments: object) -> str:
        done = subprocess.run([BINARY, *map(str, arguments)], capture_output=True, text=True)
        assert done.returncode == 0, done.stderr
        return done.stdout

    return run


@pytest.fixture(scope="session")
def simulated(command: Command, tmp_path_factory: pytest.TempPathFactory) -> Path:
    """A folder with transfers.parquet, labels.csv and the command line's sift.model."""
    folder = tmp_path_factory.mktemp("simulated")
    command("simulate", "--accounts=1500", "--abnormal-share=0.1", "--format=parquet", "-o", folder)
    transfers, labels = folder / "transfers.parquet", folder / "labels.csv"
    command("train", transfers, "--labels", labels, "-o", folder / "sift.model")
    return folder
