"""Each job gives what its command gives."""

import csv
import datetime
import inspect
import json
import logging
import pickle
import shutil
import subprocess
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from conftest import ROOT, SHARED, Command

import chainsift


def labelled(simulated: Path, category: str) -> str:
    with open(simulated / "labels.csv") as file:
        return next(row["address"] for row in csv.DictReader(file) if category in row["category"])


def test_training_gives_the_same_file(simulated: Path) -> None:
    model = chainsift.train(simulated / "transfers.parquet", simulated / "labels.csv")
    assert model.to_bytes() == (simulated / "sift.model").read_bytes()
    copy = pickle.loads(pickle.dumps(model))
    assert copy.held_out["roc_auc"][0].as_py() > 0.9
    assert 0 < copy.threshold == model.threshold < 1


def test_recipe_options(simulated: Path, command: Command, tmp_path: Path) -> None:
    inputs = simulated / "transfers.parquet", simulated / "labels.csv"
    flags = "--method=statistical --features=original,motifs --trees=7 --tree-rate=0.2 --seed=5"
    command("train", inputs[0], "--labels", inputs[1], *flags.split(), "-o", tmp_path / "m")
    model = chainsift.train(
        *inputs, "statistical", features=["original", "motifs"], trees=7, tree_rate=0.2, seed=5
    )
    assert model.to_bytes() == (tmp_path / "m").read_bytes()


def test_scores(simulated: Path, command: Command, tmp_path: Path) -> None:
    transfers, path = simulated / "transfers.parquet", simulated / "sift.model"
    model, ledger = chainsift.load(path), chainsift.Ledger(transfers)

    def expected(*flags: object) -> Any:
        command("score", transfers, *flags, "-o", tmp_path / "scores.parquet")
        return pq.read_table(tmp_path / "scores.parquet")

    plain = expected("--model", path)
    assert model.score(transfers).equals(plain)
    assert chainsift.score(ledger, model=path, threads=1).equals(plain)
    assert chainsift.score(ledger).equals(expected())
    assert pickle.loads(pickle.dumps(chainsift.Model.builtin())).score(ledger).equals(expected())

    accounts = [*plain["address"].to_pylist()[:40], "0xabsent"]
    (tmp_path / "accounts.txt").write_text("\n".join(accounts))
    (tmp_path / "list.txt").write_text("\n".join(accounts[:3]))
    flags = ["--accounts", tmp_path / "accounts.txt", "--labels", tmp_path / "list.txt"]
    some = model.score(ledger, tmp_path / "list.txt", accounts, base_rate=0.01, reasons=5)
    assert some.equals(expected("--model", path, *flags, "--base-rate=0.01", "--reasons=5"))
    assert some["score"].null_count >= 1
    assert len(model.score(ledger, accounts=[])) == 0
    # Neither the labels nor the base rate stay with the model.
    assert model.score(ledger).equals(plain)


def test_the_builtin_model_refuses_another_chain(simulated: Path) -> None:
    with pytest.raises(chainsift.Error, match="not made for this chain"):
        chainsift.Model.builtin().score(simulated / "transfers.parquet", chain="polygon")


def test_evaluate(simulated: Path, command: Command, tmp_path: Path) -> None:
    inputs = simulated / "transfers.parquet", simulated / "labels.csv"
    flags = "--method=original,statistical --folds=2 --trees=10 --json".split()
    expected = json.loads(command("evaluate", inputs[0], "--labels", inputs[1], *flags))
    rows = chainsift.evaluate(
        *inputs, ["original", "statistical"], folds=2, trees=10, report=tmp_path / "r.html"
    ).to_pylist()
    for row, method in zip(rows, expected["methods"], strict=True):
        assert (row["method"], row["f1"]) == (method["method"], method["f1"])
        assert [row["roc_auc_low"], row["roc_auc_high"]] == method["intervals"]["roc_auc"]
        assert row["audit_dates"] == expected["audit"]["dates"]["roc_auc"]
    assert "<svg" in (tmp_path / "r.html").read_text()


def test_features(simulated: Path, command: Command, tmp_path: Path) -> None:
    transfers, path = simulated / "transfers.parquet", simulated / "sift.model"
    cases: list[tuple[list[object], dict[str, Any]]] = [
        ([], {}),
        (["--features=motifs", "--describe"], {"features": "motifs", "describe": True}),
        (["--model", path], {"model": chainsift.load(path)}),
    ]
    for flags, options in cases:
        command("features", transfers, *flags, "-o", tmp_path / "f.parquet")
        expected = pq.read_table(tmp_path / "f.parquet")
        assert chainsift.features(transfers, **options).equals(expected)


def test_explain(simulated: Path, command: Command, tmp_path: Path) -> None:
    transfers, path = simulated / "transfers.parquet", simulated / "sift.model"
    address = labelled(simulated, "phishing")
    explanation = chainsift.load(path).explain(address, chainsift.Ledger(transfers), hops=2)
    arguments = "explain", address, transfers, "--model", path, "--hops=2"
    expected = json.loads(command(*arguments, "--json"))
    assert explanation.to_dict() | {"record": None} == expected | {"record": None}
    assert str(explanation) == command(*arguments)
    assert (explanation.score, explanation.flagged) == (expected["score"], True)
    assert explanation.reasons.to_pylist() == expected["reasons"] != []
    first = explanation.counterparties["address"][0].as_py()
    assert first == expected["counterparties"][0]["account"]["address"]
    assert isinstance(explanation.timeline["time"][0].as_py(), datetime.datetime)
    assert len(explanation.exposure) == 0
    assert explanation._repr_html_().count("<") == 2
    explanation.save(tmp_path / "case.html")
    assert address in (tmp_path / "case.html").read_text()

    victim = explanation.counterparties.sort_by("received")["address"][-1].as_py()
    exposed = chainsift.explain(victim, transfers, {address: "phishing"}, model="none")
    [row] = [row for row in exposed.exposure.to_pylist() if row["side"] == "sent"]
    assert row["category"] == "phishing" and row["direct"] > 0


def test_trace(simulated: Path, command: Command, tmp_path: Path) -> None:
    transfers, labels = simulated / "transfers.parquet", simulated / "labels.csv"
    address = labelled(simulated, "phishing")
    since = datetime.datetime(2001, 1, 1, tzinfo=datetime.UTC)
    trace = chainsift.trace(address, transfers, labels, rule="fifo", since=since)
    flags = "--labels", labels, "--rule=fifo"
    command("trace", address, transfers, *flags, "-o", tmp_path / "expected.parquet")
    expected = pq.read_table(tmp_path / "expected.parquet")
    assert len(expected) > 0 and trace.steps.drop(["time"]).equals(expected.drop(["time"]))
    assert pl.DataFrame(trace)["time"].dt.strftime("%FT%TZ")[0] == expected["time"][0].as_py()
    assert sum(trace.ends["amount"].to_pylist()) == pytest.approx(trace.to_dict()["total"])
    trace.save(tmp_path / "saved.parquet")
    assert pq.read_table(tmp_path / "saved.parquet").equals(expected)
    trace.save(tmp_path / "saved.graphml")
    assert "<graphml" in (tmp_path / "saved.graphml").read_text()


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"tress": 5}, "train has no option `tress`. Did you mean `trees`"),
        ({"tree_rate": 7}, "`tree_rate` takes a number from 0 to 1, not '7'"),
        ({"trees": True}, "`trees` takes a whole number"),
        ({"method": "magic"}, "`method` takes one of sift, "),
        ({"threads": -1}, "`threads` takes a whole number from 0"),
        ({"unit": "wei"}, "give `unit` to Ledger"),
        ({"labels": None}, "`labels` is required"),
    ],
)
def test_wrong_options(simulated: Path, options: dict[str, Any], message: str) -> None:
    ledger = chainsift.Ledger(simulated / "transfers.parquet")
    with pytest.raises(chainsift.UsageError, match=message):
        chainsift.train(ledger, **{"labels": simulated / "labels.csv"} | options)


def test_options_show_in_help() -> None:
    assert inspect.signature(chainsift.trace).parameters["hops"].default == 5
    assert "tree_rate: Learning rate of boosting" in str(chainsift.train.__doc__)


def test_notes_are_logged(
    caplog: pytest.LogCaptureFixture, capfd: pytest.CaptureFixture[str]
) -> None:
    frame = pl.DataFrame({"from": ["a", "b"], "to": ["b", "c"], "100%s": [1, 2]})
    with caplog.at_level(logging.INFO, "chainsift"):
        for _ in range(2):
            chainsift.Ledger(frame)
    said = [(record.levelname, record.getMessage()) for record in caplog.records]
    assert said.count(("INFO", "Read 2 transfers among 3 accounts.")) == 2
    assert any(level == "WARNING" and '"100%s"' in text for level, text in said)
    assert capfd.readouterr() == ("", "")


def test_the_example(simulated: Path, tmp_path: Path) -> None:
    example = [sys.executable, str(ROOT / "python/examples/tour.py"), str(simulated)]
    assert "Flagged 1" in subprocess.check_output(example, cwd=tmp_path, text=True)
    assert chainsift.load(tmp_path / "my.model").method == "sift"


def test_real_scores(command: Command, tmp_path: Path) -> None:
    transfers = SHARED / "data/eth-accounts/transfers.parquet"
    if not transfers.exists():
        pytest.skip(f"needs {transfers}")
    command("score", transfers, "-o", tmp_path / "scores.parquet")
    expected = pq.read_table(tmp_path / "scores.parquet")
    assert chainsift.score(pl.read_parquet(transfers)).equals(expected)


def test_a_result_never_replaces_its_input(simulated: Path, tmp_path: Path) -> None:
    transfers = Path(shutil.copy(simulated / "transfers.parquet", tmp_path))
    labels = Path(shutil.copy(simulated / "labels.csv", tmp_path))
    before = transfers.read_bytes(), labels.read_bytes()
    ledger = chainsift.Ledger(transfers)
    model = chainsift.train(ledger, labels, "original", trees=3)
    address = model.score(ledger)["address"][0]
    saves: list[Callable[[Path], object]] = [
        model.save,
        model.explain(address, transfers, labels).save,
        chainsift.trace(address, ledger, labels, work=1e4).save,
        lambda path: chainsift.evaluate(ledger, labels, report=path),
    ]
    for save in saves:
        for path in (transfers, labels):
            with pytest.raises(chainsift.UsageError, match="also read"):
                save(path)
        with pytest.raises(chainsift.UsageError, match="no NUL"):
            save(Path(f"{labels}\0.new"))
    assert (transfers.read_bytes(), labels.read_bytes()) == before
    assert model.held_out and pa.null() not in model.held_out.schema.types
