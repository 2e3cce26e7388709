"""Loads `chainsift serve` on loopback, and prints what it measured.

Usage: python bench/serve.py STORE MODEL LABELS [scores] [views] [soak]

`bench/compare.py SOURCE WORK sift` leaves a paper-size store, model and labels in WORK/paper. The
scores case needs wrk. Run it on an idle machine.
"""

import http.client
import json
import random
import re
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from measure import BINARY

SOAK_SECONDS = 300
RANDOM_ACCOUNTS = """
local requests = {}
function init(arguments)
  for address in io.lines(arguments[1]) do
    requests[#requests + 1] = wrk.format("GET", "/api/accounts/" .. address)
  end
end
function request() return requests[math.random(#requests)] end
"""


class Server:
    def __init__(self, pid: int, port: int, folder: Path) -> None:
        self.pid, self.port, self.folder = pid, port, folder
        self.random = random.Random(1)
        total = self.ask("status")["counts"]["all"]
        self.addresses = [
            address
            for offset in range(0, total, max(500, total // 100))
            for address in self.queue(f"view=all&offset={offset}&limit=500")
        ]

    def ask(self, path: str, body: dict[str, str] | None = None) -> Any:
        link = http.client.HTTPConnection("127.0.0.1", self.port, timeout=120)
        headers = {"Content-Type": "application/json"}
        text = json.dumps(body) if body else None
        link.request("POST" if body else "GET", f"/api/{path}", text, headers)
        response = link.getresponse()
        answer = json.load(response)
        link.close()
        if response.status != 200:
            raise SystemExit(f"{path}: {answer}")
        return answer

    def queue(self, query: str) -> list[str]:
        return [row["account"]["address"] for row in self.ask(f"alerts?{query}")["alerts"]]

    def clock(self, what: str, paths: Iterable[str], body: dict[str, str] | None = None) -> None:
        times = []
        for path in paths:
            started = time.perf_counter()
            self.ask(path, body)
            times.append(1000 * (time.perf_counter() - started))
        times.sort()
        middle, high = times[len(times) // 2], times[len(times) * 99 // 100]
        print(f"{what}: median {middle:.1f} ms, p99 {high:.1f}, most {times[-1]:.1f}", end=" ")
        print(f"of {len(times)}", flush=True)

    def anonymous_mb(self) -> float:
        status = Path(f"/proc/{self.pid}/status").read_text()
        return int(re.findall(r"RssAnon:\s+(\d+)", status)[0]) * 1024 / 1e6


def scores(server: Server) -> None:
    script, addresses = server.folder / "random.lua", server.folder / "addresses.txt"
    script.write_text(RANDOM_ACCOUNTS)
    addresses.write_text("\n".join(server.addresses))
    load = ["wrk", "-t1", "-c16", "-d10s", "--latency", "-s", str(script)]
    subprocess.run([*load, f"http://127.0.0.1:{server.port}", "--", str(addresses)], check=True)


def views(server: Server) -> None:
    alerts, hubs = server.queue("limit=300"), server.queue("view=all&sort=transfers&limit=5")
    hub = server.ask(f"accounts/{hubs[0]}/transfers?limit=1")["total"]
    for what, accounts in {
        "a random account": server.random.sample(server.addresses, 500),
        "an alert": alerts,
        f"the five largest hubs (up to {hub:,} transfers)": hubs,
    }.items():
        for part in ("explanation", "trace"):
            server.clock(f"{part} of {what}", (f"accounts/{one}/{part}" for one in accounts))
    for query in ("view=open", "view=all", "view=all&sort=last", "view=all&search=5a1e7"):
        server.clock(f"the queue with {query}", [f"alerts?{query}"] * 5)
    started = time.perf_counter()
    server.clock("a verdict", ["verdicts"], {"address": alerts[0], "verdict": "clear"})
    for part in ("", "/explanation"):
        accounts = server.random.sample(server.addresses, 50)
        server.clock(f"meanwhile accounts/ADDRESS{part}", (f"accounts/{a}{part}" for a in accounts))
    while server.ask("status")["rescoring"]:
        time.sleep(0.25)
    print(f"rescoring after it: {time.perf_counter() - started:.1f} s")


def soak(server: Server) -> None:
    """Each second: 200 scores, 10 explanations, a trace and the queue. Each minute: a hub and a
    verdict. Memory is read at the end of each minute."""
    alerts, hub = server.queue("limit=50"), server.queue("view=all&sort=transfers&limit=1")[0]
    started = time.monotonic()
    for minute in range(SOAK_SECONDS // 60):
        server.ask("verdicts", {"address": alerts[minute], "verdict": "confirm"})
        server.ask(f"accounts/{hub}/explanation")
        rounds = 0
        while (round_start := time.monotonic()) < started + 60 * (minute + 1):
            for part, count in (("", 200), ("/explanation", 10), ("/trace", 1)):
                for address in server.random.sample(server.addresses, count):
                    server.ask(f"accounts/{address}{part}")
            server.ask("alerts")
            rounds += 1
            time.sleep(max(0, round_start + 1 - time.monotonic()))
        print(f"minute {minute + 1}: {rounds} rounds, {server.anonymous_mb():,.0f} MB", flush=True)


def main() -> None:
    if len(sys.argv) < 4:
        raise SystemExit(__doc__)
    store, model, labels, *chosen = sys.argv[1:]
    cases = {"scores": scores, "views": views, "soak": soak}
    with tempfile.TemporaryDirectory() as folder:
        line = [str(BINARY), "serve", store, "--model", model, "--labels", labels, "--port", "0"]
        line += ["--verdicts", f"{folder}/verdicts.csv"]
        started = time.perf_counter()
        with subprocess.Popen(line, stdout=subprocess.PIPE, text=True) as process:
            try:
                assert process.stdout
                port = int(re.findall(r":(\d+)/", process.stdout.readline())[0])
                print(f"ready in {time.perf_counter() - started:.1f} s", flush=True)
                server = Server(process.pid, port, Path(folder))
                print(f"anonymous memory: {server.anonymous_mb():,.0f} MB", flush=True)
                for name in chosen or cases:
                    cases[name](server)
            finally:
                process.kill()


if __name__ == "__main__":
    main()
