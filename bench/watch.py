"""Times `chainsift watch` on a copy of a store, against a stand-in node on loopback.

Usage: watch.py STORE TRANSFERS MODEL LABELS [--blocks N] [--behind N] [--rounds N]

TRANSFERS is the Parquet file that the store was made from. The chain's transfers are drawn evenly
from it, so hubs are as busy as they are there, and accounts seen only once are replaced by new
ones. Each round gives --blocks blocks one at a time, and then --behind blocks at once.
"""

import argparse
import os
import re
import subprocess
import tempfile
import time
import urllib.request
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl
from ledgers import HEX
from measure import BINARY
from node_server import node_server

TRANSFERS_A_BLOCK = 300
FIRST_TIME = 1_800_000_000
STAGES = ("node", "block", "waiting", "merge")


def random_hex(random: np.random.Generator, count: int, digits: int) -> pl.Series:
    text = HEX[random.integers(0, 16, digits * count, np.uint8)].view(f"S{digits}")
    return "0x" + pl.Series(text).cast(pl.String)


def draw_blocks(transfers: Path, blocks: int) -> pl.DataFrame:
    """Each block's transactions and receipts, as JSON with no brackets around them."""
    real = pl.read_parquet(transfers, columns=["from", "to", "value"])
    ends = pl.concat([real["from"], real["to"]]).hash()
    once = ends.is_unique().to_numpy().reshape(2, -1)
    random = np.random.default_rng(1)
    rows = random.integers(0, len(real), blocks * TRANSFERS_A_BLOCK)
    drawn = real[rows]
    sender, receiver = (
        random_hex(random, len(rows), 40).zip_with(pl.Series(once[side, rows]), drawn[end])
        for side, end in enumerate(("from", "to"))
    )
    hashes = random_hex(random, len(rows), 64)
    place = pl.int_range(pl.len())
    table = pl.DataFrame(
        {
            "from": sender,
            "to": receiver,
            "hash": hashes,
            "value": [hex(int(value * 1e9) * 10**9) for value in drawn["value"]],
            "nonce": np.where(once[0, rows], "0x0", "0x1"),
            "transactionIndex": [hex(i) for i in range(TRANSFERS_A_BLOCK)] * blocks,
        }
    ).select(
        block=place // TRANSFERS_A_BLOCK,
        transactions=pl.struct(pl.all()).struct.json_encode(),
        receipts='{"status":"0x1","logs":[],"transactionHash":"' + pl.col("hash") + '"}',
    )
    return table.group_by("block", maintain_order=True).agg(pl.all().str.join(","))


class Run:
    """The node's head moves on only when the watch asks for it and has nothing left to do."""

    def __init__(self, blocks: pl.DataFrame, heads: list[int], log: Path) -> None:
        self.blocks, self.heads, self.log = blocks, heads, log
        self.head = 0
        self.marks: list[dict[str, float]] = []
        self.process: subprocess.Popen[bytes]

    def measure(self) -> dict[str, float]:
        address = re.findall(r"http://127\.0\.0\.1:\d+/api/metrics", self.log.read_text())[0]
        direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
        text = direct.open(address).read().decode()
        mark = {
            name: float(value) for name, value in re.findall(r"^chainsift_(\S+) (\S+)", text, re.M)
        }
        own = Path(f"/proc/{self.process.pid}")
        ticks = sum(map(int, (own / "stat").read_text().split()[13:15]))
        anonymous = re.findall(r"RssAnon:\s+(\d+)", (own / "status").read_text())[0]
        return mark | {
            "wall": time.perf_counter(),
            "cpu": ticks / os.sysconf("SC_CLK_TCK"),
            "memory": int(anonymous) * 1024 / 1e6,
        }

    def move_head(self) -> None:
        mark = self.measure()
        if mark.get("block", 0) == self.head and mark["accounts_waiting"] == 0:
            self.marks.append(mark)
            self.head = self.heads[min(len(self.marks), len(self.heads)) - 1]

    def block(self, number: int, whole: bool) -> str:
        transactions = self.blocks[number - 1, "transactions"] if whole else ""
        return (
            f'{{"number":"{number:#x}","hash":"{number:#066x}","parentHash":"{number - 1:#066x}",'
            f'"timestamp":"{FIRST_TIME + 12 * number:#x}","transactions":[{transactions}]}}'
        )

    def answer(self, call: dict[str, Any]) -> str:
        method, params = call["method"], call["params"]
        if method == "eth_chainId":
            result = '"0x1"'
        elif method == "eth_getBlockReceipts":
            result = f"[{self.blocks[int(params[0], 16) - 1, 'receipts']}]"
        elif params[0] == "latest":
            self.move_head()
            result = self.block(self.head, False)
        else:
            result = self.block(int(params[0], 16), params[1])
        return f'{{"jsonrpc":"2.0","id":{call["id"]},"result":{result}}}'


def seconds(marks: list[dict[str, float]], stage: str) -> np.ndarray:
    return np.diff([mark[f'seconds_total{{stage="{stage}"}}'] for mark in marks])


def report_blocks(marks: list[dict[str, float]]) -> Iterator[str]:
    cpu = (marks[-1]["cpu"] - marks[0]["cpu"]) / (len(marks) - 1)
    yield f"{len(marks) - 1} blocks one at a time, {1000 * cpu:.0f} CPU ms each:"
    for stage in STAGES:
        ms = 1000 * seconds(marks, stage)
        median, high = np.percentile(ms, [50, 99])
        yield (
            f"  {stage:8} median {median:.0f} ms, mean {ms.mean():.0f}, "
            f"p99 {high:.0f}, slowest {ms.max():.0f}"
        )


def report_catching_up(before: dict[str, float], after: dict[str, float]) -> Iterator[str]:
    transfers, wall, cpu = (after[key] - before[key] for key in ("transfers_total", "wall", "cpu"))
    spent = {stage: seconds([before, after], stage)[0] for stage in STAGES}
    yield (
        f"Catching up on {transfers:,.0f} transfers: {transfers / (wall - spent['node']):,.0f} a "
        f"second, or {transfers / wall:,.0f} with the node; {cpu:.1f} CPU s"
    )
    yield "  " + ", ".join(f"{stage} {value:.1f} s" for stage, value in spent.items())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    for name in ("store", "transfers", "model", "labels"):
        parser.add_argument(name, type=Path)
    parser.add_argument("--blocks", type=int, default=200)
    parser.add_argument("--behind", type=int, default=6000)
    parser.add_argument("--rounds", type=int, default=2)
    args = parser.parse_args()
    steps = ([1] * args.blocks + [args.behind] * (args.behind > 0)) * args.rounds
    heads = np.cumsum(steps).tolist()

    with tempfile.TemporaryDirectory(dir=args.store.parent) as name:
        folder = Path(name)
        # A segment's files never change, so links serve as copies.
        (folder / "store").mkdir()
        for file in [*args.store.glob("[0-9]*"), args.store / "chainsift-store"]:
            (folder / "store" / file.name).hardlink_to(file)
        run = Run(draw_blocks(args.transfers, heads[-1]), heads, folder / "log")
        node = node_server(run.answer)
        node.timeout = 1
        command: list[object] = [BINARY, "watch", folder / "store", "--model", args.model]
        command += ["--labels", args.labels, "--rpc", f"http://127.0.0.1:{node.server_port}"]
        command += ["--traces", "none", "--confirmations", 0, "--from-block", 1]
        command += ["--port", 0, "--verdicts", folder / "verdicts.csv"]
        with run.log.open("w") as log:
            words = [str(word) for word in command]
            run.process = subprocess.Popen(words, stdout=subprocess.DEVNULL, stderr=log)
        try:
            while len(run.marks) <= len(heads):
                if run.process.poll() is not None:
                    raise SystemExit(f"watch ended:\n{run.log.read_text()}")
                node.handle_request()
        finally:
            run.process.terminate()
            run.process.wait()

    a_round = len(steps) // args.rounds
    for first in range(0, len(steps), a_round):
        marks = run.marks[first : first + a_round + 1]
        if args.blocks > 0:
            print(*report_blocks(marks[: args.blocks + 1]), sep="\n")
        if args.behind > 0:
            print(*report_catching_up(marks[-2], marks[-1]), sep="\n")
        alerts = sum(value for key, value in marks[-1].items() if key.startswith("alerts_total"))
        print(f"Anonymous memory: {marks[-1]['memory']:.0f} MB, after {alerts:,.0f} alerts")


if __name__ == "__main__":
    main()
