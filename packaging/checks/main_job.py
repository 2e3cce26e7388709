"""Usage: main_job.py PREFIX. Checks an installation from a folder that has only a test key."""

import contextlib
import http.server
import io
import logging
import re
import shutil
import ssl
import subprocess
import sys
import threading
import urllib.request
from pathlib import Path

import pyarrow.parquet as pq

import chainsift

prefix = Path(sys.argv[1])
logging.disable()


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

# libcurl must find the authorities, and so refuse a stranger for the right reason. With the
# certificate trusted, the request gets as far as the server's "501 Unsupported method".
node = http.server.HTTPServer(("127.0.0.1", 0), http.server.BaseHTTPRequestHandler)
tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
tls.load_cert_chain("certificate.pem", "key.pem")
node.socket = tls.wrap_socket(node.socket, server_side=True)
threading.Thread(target=node.serve_forever, daemon=True).start()
fetch = f"chainsift fetch --rpc https://127.0.0.1:{node.server_port} --blocks 1:2 --retries 0 -o s"
with contextlib.redirect_stderr(io.StringIO()):  # The server complains of both.
    assert "peer certificate" in (said := run(f"! {fetch}")), said
    assert "HTTP 501" in (said := run(f"! SSL_CERT_FILE=certificate.pem {fetch}")), said

shown = run("! OMP_DISPLAY_ENV=verbose chainsift train absent.csv --labels absent.csv -o m")
assert shown.rpartition("GOMP_SPINCOUNT = ")[2].startswith("'3000'")

for shell, path in {
    "bash": "bash-completion/completions/chainsift",
    "zsh": "zsh/site-functions/_chainsift",
    "fish": "fish/vendor_completions.d/chainsift.fish",
}.items():
    assert (prefix / "share" / path).read_text() == run(f"chainsift completions {shell}")
print("The command, the page, the built-in model and the module work.")
