import pickle
from pathlib import Path

import pytest

import chainsift


def test_a_model_keeps_its_bytes(simulated: Path, tmp_path: Path) -> None:
    original = (simulated / "sift.model").read_bytes()
    model = chainsift.load(simulated / "sift.model")
    assert model.method == "sift"
    assert pickle.loads(pickle.dumps(model)).to_bytes() == original
    model.save(tmp_path / "copy.model")
    assert (tmp_path / "copy.model").read_bytes() == original


def test_a_damaged_model_is_an_exception(simulated: Path) -> None:
    with pytest.raises(chainsift.Error, match="damaged"):
        chainsift.Model.from_bytes((simulated / "sift.model").read_bytes()[:-9])
    with pytest.raises(chainsift.Error, match="absent.model"):
        chainsift.load("absent.model")
