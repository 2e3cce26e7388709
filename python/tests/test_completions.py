"""Presses Tab in real shells."""

import os
import pty
import select
import subprocess
from pathlib import Path

import pytest
from conftest import Command

CASES = {
    "chainsift eva": "evaluate",
    "chainsift train --false-al": "--false-alarm-rate",
    "chainsift train x --method svd": "svd-gan",
    "chainsift train x --classifier=xg": "--classifier=xgboost",
    "chainsift trace a x --direction b": "backward",
    "chainsift score expo": "exports.csv",
    "chainsift score x --labels expo": "exports.csv",
    "chainsift score x --false-al": "--false-al",
    "chainsift completions f": "fish",
}


def typed_into(shell: list[str], setup: str, folder: Path) -> list[str]:
    """The last word of each case after Tab."""
    ours, theirs = pty.openpty()
    environment = os.environ | {"TERM": "dumb", "HOME": str(folder)}
    with subprocess.Popen(
        shell,
        stdin=theirs,
        stdout=theirs,
        stderr=theirs,
        cwd=folder,
        env=environment,
        start_new_session=True,
    ) as process:
        try:
            # The prompt counts the commands, so keys are sent only when the line editor reads them.
            record = 'chainsift() { echo "${@: -1}" >> words; PS1="ready$((++n))>"; }'
            lines = [f"{setup}; {record}; PS1=ready$((n=0))'>'", *(f"{case}\t" for case in CASES)]
            for number, line in enumerate(lines):
                os.write(ours, f"{line}\n".encode())
                shown = b""
                while f"ready{number}>".encode() not in shown:
                    assert select.select([ours], [], [], 60)[0], shown
                    shown += os.read(ours, 4096)
        finally:
            process.kill()
            os.close(ours)
            os.close(theirs)
    return (folder / "words").read_text().split()


@pytest.fixture
def folder(tmp_path: Path) -> Path:
    (tmp_path / "exports.csv").touch()
    return tmp_path


def test_bash(command: Command, folder: Path) -> None:
    (folder / "script").write_text(command("completions", "bash"))
    assert typed_into(["bash", "--norc", "-i"], "source ./script", folder) == list(CASES.values())


def test_zsh(command: Command, folder: Path) -> None:
    (folder / "_chainsift").write_text(command("completions", "zsh"))
    setup = "fpath+=($PWD); autoload compinit; compinit -u -D"
    assert typed_into(["zsh", "-f", "-i"], setup, folder) == list(CASES.values())


def test_fish(command: Command, folder: Path) -> None:
    (folder / "script").write_text(command("completions", "fish"))
    for line, word in CASES.items():
        script = f"function chainsift; end; source ./script; complete -C '{line}'"
        offers = subprocess.check_output(["fish", "-N", "-c", script], cwd=folder, text=True)
        assert (offers.split() or line.split()[-1:])[0] == word
