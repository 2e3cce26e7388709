"""Usage: main_job.py PREFIX. Checks an installation from an empty folder."""

import re
import shutil
import subprocess
import sys
import urllib.request
from pathlib import Path

import pyarrow.parquet as pq

import chainsift

prefix = Path(sys.argv[1])


def run(line: str) -> str:
    done = subprocess.run(line, shell=True, executable="bash", capture_output=True, text=True)
    assert done.returncode == 0, f"{line}: {done.stderr}"
    return done.stdout + done.stderr


assert shutil.which("chainsift") == str(prefix / "bin/chainsift")
assert Path(chainsift.__file__).is_relative_to(prefix)
assert Path(chainsift.__file__).with_name("py.typed").exists()
assert run("chainsift --version") == f"chainsift {chainsift.__version__}\n"

run("chainsift simulate --accounts 1500 --abnormal-share 0.1 --format parquet -o .")
run("chainsift train transfers.parquet --labels labels.csv -o command.model")
run(f"{sys.executable} {Path(__file__).with_name('tour.py')} .")
assert Path("my.model").read_bytes() == Path("command.model").read_bytes()
transfers = pq.ParquetFile("transfers.parquet").read()
for model in ("my.model", None):
    run(
        f"chainsift score transfers.parquet -o scores.parquet {f'--model {model}' if model else ''}"
    )
    scores = chainsift.score(transfers, model=model)
    assert scores.equals(pq.ParquetFile("scores.parquet").read())
    assert any(scores["flagged"].to_pylist())

serve = "chainsift serve transfers.parquet --port 0".split()
with subprocess.Popen(serve, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True) as server:
    try:
        assert server.stdout
        found = (re.search(r"http://127\.0\.0\.1:\d+", line) for line in server.stdout)
        address = next(filter(None, found))[0]
        assert len(urllib.request.urlopen(f"{address}/app.js", timeout=60).read()) > 100_000
    finally:
        server.terminate()

shown = run("OMP_DISPLAY_ENV=verbose chainsift --version")
assert shown.rpartition("GOMP_SPINCOUNT = ")[2].startswith("'3000'")

for shell, path in {
    "bash": "bash-completion/completions/chainsift",
    "zsh": "zsh/site-functions/_chainsift",
    "fish": "fish/vendor_completions.d/chainsift.fish",
}.items():
    assert (prefix / "share" / path).read_text() == run(f"chainsift completions {shell}")
print("The command, the page, the built-in model and the module work.")
