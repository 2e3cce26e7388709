"""Usage: python bench/fetch.py [--blocks N] [--binary PATH]

Serves seeded blocks shaped like Ethereum's on loopback, and times `chainsift fetch --rpc` on them.
The figure is the program's CPU time on one thread, storing included, which leaves out the node's.
"""

import argparse
import json
import random
import resource
import subprocess
import tempfile
import threading
from http.server import HTTPServer
from pathlib import Path
from typing import Any

from node_server import node_server

Json = dict[str, Any]
TRANSFER = "0xddf252ad1be2c89b69c2b068fc378daa952ba7f163c4a11628f55a4df523b3ef"
TRANSACTIONS = 200
ACCOUNTS = 100_000
TOKENS = 500


def word(number: int) -> str:
    return f"0x{number:064x}"


class Chain:
    """Of the transactions, 40% pay the coin, 35% move a token and 25% are swaps."""

    def __init__(self, blocks: int) -> None:
        self.random = random.Random(1)
        self.accounts = [self.noise(20) for _ in range(ACCOUNTS)]
        self.results = {("eth_chainId", ""): '"0x1"'}
        for number in range(1, blocks + 1):
            self.add_block(number)
        for tag in ("latest", "finalized"):
            self.results["eth_getBlockByNumber", tag] = self.result(
                "eth_getBlockByNumber", hex(blocks)
            )

    def result(self, method: str, first_parameter: object) -> str:
        if method == "eth_call":
            return json.dumps(word(18))
        return self.results[method, str(first_parameter)]

    def noise(self, size: int) -> str:
        return "0x" + self.random.randbytes(size).hex()

    def account(self, among: int = ACCOUNTS) -> str:
        return self.accounts[int(among * self.random.random() ** 2)]

    def amount(self) -> int:
        return self.random.getrandbits(60)

    def log(self, place: Json, index: int, is_transfer: bool) -> Json:
        ends = [word(int(self.account(), 16)) for _ in range(2)]
        return place | {
            "address": self.account(TOKENS),
            "topics": [TRANSFER if is_transfer else self.noise(32), *ends],
            "data": word(self.amount()) if is_transfer else self.noise(128),
            "logIndex": hex(index),
            "removed": False,
        }

    def call(self, kind: str, value: int) -> Json:
        ends = {"from": self.account(), "to": self.account(), "value": hex(value)}
        return ends | {"callType": kind, "gas": "0x1d4c0", "input": self.noise(68)}

    def add_block(self, number: int) -> None:
        transactions, receipts, traces, trees = [], [], [], []
        for index in range(TRANSACTIONS):
            # How many logs are transfers and how many are not, and how many inner calls there are.
            transfers, events, inner = self.random.choices(
                [(0, 0, 0), (1, 0, 1), (3, 3, 12)], [40, 35, 25]
            )[0]
            name = self.noise(32)
            place = {"blockHash": word(number), "blockNumber": hex(number)}
            place |= {"transactionHash": name, "transactionIndex": hex(index)}
            root = self.call("call", 0 if transfers == 1 else self.amount())
            fees = {"gasPrice": "0x2540be400", "maxFeePerGas": "0x2540be400", "type": "0x2"}
            ends = {key: root[key] for key in ("from", "to")}
            transactions.append(
                {key: place[key] for key in ("blockHash", "blockNumber", "transactionIndex")}
                | ends
                | fees
                | {"hash": name, "value": root["value"], "input": self.noise(4 + 64 * inner)}
                | {"nonce": hex(number), "gas": "0x5208", "chainId": "0x1", "accessList": []}
                | {"v": "0x1", "r": self.noise(32), "s": self.noise(32)}
            )
            logs = [
                self.log(place, 8 * index + i, i < transfers) for i in range(transfers + events)
            ]
            receipts.append(
                place
                | ends
                | {"status": "0x1", "logs": logs, "logsBloom": "0x" + "00" * 256}
                | {"contractAddress": None, "gasUsed": "0x5208", "cumulativeGasUsed": "0x5208"}
            )
            kinds = ["delegatecall", "staticcall", "call"]
            calls = [self.call(kinds[i % 3], self.amount() * (i == 2)) for i in range(inner)]
            outcome = {"gasUsed": "0x5208", "output": word(1)}
            for i, action in enumerate([root, *calls]):
                traces.append(
                    {"action": action, "result": outcome, "traceAddress": [i - 1] if i else []}
                    | {"blockHash": word(number), "blockNumber": number, "type": "call"}
                    | {"transactionHash": name, "transactionPosition": index, "subtraces": 0}
                )
            frames = [call | outcome | {"type": call["callType"].upper()} for call in calls]
            trees.append({"txHash": name, "result": root | {"type": "CALL", "calls": frames}})
        block = {"number": hex(number), "hash": word(number), "parentHash": word(number - 1)}
        timed = block | {"timestamp": hex(1_700_000_000 + 12 * number)}
        for key, result in {
            ("eth_getBlockByNumber", hex(number)): timed | {"transactions": transactions},
            ("eth_getBlockReceipts", word(number)): receipts,
            ("trace_block", hex(number)): traces,
            ("debug_traceBlockByHash", word(number)): trees,
        }.items():
            self.results[key] = json.dumps(result, separators=(",", ":"))


def serve(chain: Chain, sizes: list[int]) -> HTTPServer:
    def answer(call: Json) -> str:
        result = chain.result(call["method"], call["params"][0] if call["params"] else "")
        sizes.append(len(result))
        return f'{{"jsonrpc":"2.0","id":{call["id"]},"result":{result}}}'

    server = node_server(answer)
    threading.Thread(target=server.serve_forever, daemon=True).start()
    return server


def children_seconds() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def main() -> None:
    parser = argparse.ArgumentParser(usage=__doc__)
    parser.add_argument("--blocks", type=int, default=500)
    parser.add_argument(
        "--binary", default=Path(__file__).parents[1] / ".build/release/bin/chainsift"
    )
    options = parser.parse_args()
    sizes: list[int] = []
    server = serve(Chain(options.blocks), sizes)
    print("| `--traces` | Transfers | JSON, MB | CPU seconds | Transfers a second |")
    print("|---|---|---|---|---|")
    for traces in ("none", "trace", "debug"):
        times = []
        for _ in range(3):
            sizes.clear()
            with tempfile.TemporaryDirectory() as store:
                command = [
                    options.binary,
                    "fetch",
                    "--rpc",
                    f"http://127.0.0.1:{server.server_port}",
                ]
                command += ["--blocks", "1:", "--traces", traces, "--threads", "1", "--json"]
                before = children_seconds()
                done = subprocess.run([*command, "-o", store], check=True, capture_output=True)
                times.append(children_seconds() - before)
        count, best = json.loads(done.stdout)["transfers"], min(times)
        print(
            f"| {traces} | {count:,} | {sum(sizes) / 1e6:.0f} | {best:.2f} | {count / best:,.0f} |"
        )


if __name__ == "__main__":
    main()
