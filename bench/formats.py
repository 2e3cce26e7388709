"""Times `chainsift inspect` on a seeded file of each format.

Usage: python bench/formats.py FOLDER [NAME...]

The files are written to FOLDER once (about 3 GB). Needs polars and numpy.
"""

import gzip
import json
import subprocess
import sys
import time
from collections.abc import Callable
from pathlib import Path

import numpy as np
import polars as pl

BINARY = Path(__file__).parents[1] / ".build/release/bin/chainsift"
ACCOUNTS = 500_000
RUNS = 5
col = pl.col


def hex_words(random: np.random.Generator, count: int, size: int) -> pl.Series:
    raw = random.bytes(count * size)
    return "0x" + pl.Series([raw[i : i + size] for i in range(0, len(raw), size)]).bin.encode("hex")


def transfers(rows: int, hashes: bool = True) -> pl.DataFrame:
    """Heavy-tailed accounts, and amounts with up to 12 digits."""
    random = np.random.default_rng(1)
    accounts = hex_words(random, ACCOUNTS, 20)
    ends = (random.random((2, rows)) ** 4 * ACCOUNTS).astype(np.int64)
    gwei = random.lognormal(19, 2, rows).astype(np.int64) + 1
    block = 12_000_000 + np.arange(rows) // 150
    return pl.DataFrame(
        {
            "from": accounts.gather(ends[0]),
            "to": accounts.gather(ends[1]),
            "value": gwei / 1e9,
            "timestamp": 1_615_000_000 + 13 * (block - 12_000_000),
        }
        | (
            {
                "wei": pl.Series(gwei).cast(pl.String) + "000000000",
                "block": block,
                "position": np.arange(rows) % 150,
                "hash": hex_words(random, rows, 32),
                "token": accounts.gather(ends[0] % 200),
            }
            if hashes
            else {}
        )
    )


DATE = pl.from_epoch("timestamp").dt.to_string("%Y-%m-%d %H:%M:%S")


def lines(path: Path, rows: int, head: str, row: str, tail: str = "", between: str = "\n") -> None:
    """Writes `row` for each transfer, with <name> standing for a column."""
    table = transfers(rows).with_columns(date=DATE, gwei=col("wei").str.head(-9))
    table = table.with_columns(
        hex=pl.Series([hex(int(wei)) for wei in table["wei"]]) if "<hex>" in row else pl.lit(""),
        **{f"bare_{name}": col(name).str.slice(2) for name in ("from", "to", "hash")},
    )
    parts = row.replace(">", "<").split("<")
    cells = [col(part).cast(pl.String) if i % 2 else pl.lit(part) for i, part in enumerate(parts)]
    path.write_text(
        head + table.select(pl.concat_str(cells).str.join(between)).item() + tail + "\n"
    )


def text(rows: int, head: str, row: str, tail: str = "") -> Callable[[Path], None]:
    return lambda path: lines(path, rows, head, row, tail, ",\n" if tail else "\n")


ETHERSCAN_HEAD = (
    '"Transaction Hash","Blockno","UnixTimestamp","DateTime (UTC)","From","To","ContractAddress",'
    '"Value_IN(ETH)","Value_OUT(ETH)","CurrentValue @ $2000/Eth","TxnFee(ETH)","TxnFee(USD)",'
    '"Historical $Price/Eth","Status","ErrCode","Method"\n'
)
ETHERSCAN_ROW = (
    '"<hash>","<block>","<timestamp>","<date>","<from>","<to>","","<value>","0","1.5",'
    '"0.000441","0.882","1800.26","","","Transfer"'
)


def small_exports(folder: Path) -> None:
    """10,000 accounts with 20 transactions each."""
    folder.mkdir()
    lines(folder / "all", 200_000, "", ETHERSCAN_ROW.replace("<to>", "OWNER"))
    rows = (folder / "all").read_text().splitlines(keepends=True)
    (folder / "all").unlink()
    for i, owner in enumerate(hex_words(np.random.default_rng(2), 10_000, 20)):
        body = "".join(rows[20 * i : 20 * i + 20]).replace("OWNER", owner)
        (folder / f"export-{owner}.csv").write_text(ETHERSCAN_HEAD + body)


def plain_gzip(path: Path) -> None:
    path.write_bytes(gzip.compress(transfers(1_000_000, False).write_csv().encode(), 1))


def cryo(path: Path) -> None:
    def raw(name: str) -> pl.Expr:
        return col(name).str.slice(2).str.decode("hex")

    transfers(1_000_000).select(
        block_number=col("block").cast(pl.UInt32),
        transaction_index="position",
        transaction_hash=raw("hash"),
        from_address=raw("from"),
        to_address=raw("to"),
        value_string="wei",
        success=pl.lit(True),
        chain_id=pl.lit(1),
    ).write_parquet(path, compression="lz4")


def aws(path: Path) -> None:
    transfers(1_000_000).select(
        "hash",
        from_address="from",
        to_address="to",
        value=col("wei").cast(pl.Float64),
        receipt_status=pl.lit(1),
        block_timestamp=pl.from_epoch("timestamp"),
        block_number="block",
    ).write_parquet(path, compression="snappy")


def plain_parquet(path: Path) -> None:
    ends = col("from", "to").cast(pl.Categorical)
    transfers(14_000_000, False).with_columns(ends).write_parquet(path, row_group_size=1 << 20)


FORMATS: dict[str, Callable[[Path], None]] = {
    "plain.csv": lambda path: transfers(3_000_000, False).write_csv(path),
    "plain.csv.gz": plain_gzip,
    "plain.parquet": plain_parquet,
    "etherscan.csv": text(600_000, ETHERSCAN_HEAD, ETHERSCAN_ROW),
    "etherscan-api.json": text(
        250_000,
        '{"status":"1","message":"OK","result":[',
        '{"blockNumber":"<block>","timeStamp":"<timestamp>","hash":"<hash>","nonce":"7",'
        '"blockHash":"<hash>","transactionIndex":"<position>","from":"<from>","to":"<to>",'
        '"value":"<wei>","gas":"21000","gasPrice":"20000000000","isError":"0",'
        '"txreceipt_status":"1","input":"0x","contractAddress":"","cumulativeGasUsed":"21000",'
        '"gasUsed":"21000","confirmations":"100"}',
        "]}",
    ),
    "etl-transactions.csv": text(
        600_000,
        "hash,nonce,block_hash,block_number,transaction_index,from_address,to_address,value,gas,"
        "gas_price,input,block_timestamp\n",
        "<hash>,7,<hash>,<block>,<position>,<from>,<to>,<wei>,21000,20000000000,0x,<timestamp>",
    ),
    "etl-tokens.csv": text(
        600_000,
        "token_address,from_address,to_address,value,transaction_hash,log_index,block_number\n",
        "<token>,<from>,<to>,<wei>,<hash>,<position>,<block>",
    ),
    "etl-traces.csv": text(
        600_000,
        "block_number,transaction_hash,transaction_index,from_address,to_address,value,input,"
        "output,trace_type,call_type,reward_type,gas,gas_used,subtraces,trace_address,error,"
        "status,trace_id\n",
        '<block>,<hash>,<position>,<from>,<to>,<wei>,0x,0x,call,call,,2300,0,0,"0,1",,1,'
        "call_<hash>_0_1",
    ),
    "etl-stream.jsonl": text(
        300_000,
        "",
        '{"type": "transaction", "hash": "<hash>", "nonce": 7, "transaction_index": <position>, '
        '"from_address": "<from>", "to_address": "<to>", "value": <wei>, "gas": 21000, '
        '"gas_price": 20000000000, "input": "0x", "block_timestamp": <timestamp>, '
        '"block_number": <block>, "block_hash": "<hash>", "receipt_contract_address": null, '
        '"receipt_status": 1, "item_id": "transaction_<hash>"}',
    ),
    "aws.parquet": aws,
    "cryo.parquet": cryo,
    "dune.csv": text(
        600_000,
        "blockchain,block_time,block_number,tx_hash,evt_index,token_standard,from,to,"
        "contract_address,symbol,amount_raw,amount\n",
        "ethereum,<date>.000 UTC,<block>,<hash>,<position>,erc20,<from>,<to>,<token>,TKN,<wei>,"
        "<value>",
    ),
    "blockscout.csv": text(
        600_000,
        "TxHash,BlockNumber,UnixTimestamp,FromAddress,ToAddress,ContractAddress,Type,Value,Fee,"
        "Status,ErrCode,CurrentPrice,TxDateOpeningPrice,TxDateClosingPrice\n",
        "<hash>,<block>,<date>.000000Z,<from>,<to>,,IN,<wei>,441000000000000,ok,,2000.1,1800,1810",
    ),
    "xblock.csv": text(
        600_000,
        "TxHash,BlockHeight,TimeStamp,From,To,Value,ContractAddress,Input,isError\n",
        "<hash>,<block>,<timestamp>,<from>,<to>,<value>,,0x,0",
    ),
    "json-rpc.jsonl": text(
        200_000,
        "",
        '{"jsonrpc":"2.0","id":1,"result":{"number":"<block>","timestamp":"<timestamp>",'
        '"parentHash":"<hash>","transactions":[{"blockHash":"<hash>","blockNumber":"<block>",'
        '"from":"<from>","gas":"0x5208","gasPrice":"0x4a817c800","hash":"<hash>","input":"0x",'
        '"nonce":"0x7","to":"<to>","transactionIndex":"0x0","value":"<hex>","v":"0x1",'
        '"r":"<hash>","s":"<hash>"}]}}',
    ),
    "trongrid.json": text(
        150_000,
        '{"success":true,"data":[',
        '{"ret":[{"contractRet":"SUCCESS","fee":0}],"signature":["<bare_hash><bare_hash>1c"],'
        '"txID":"<bare_hash>","raw_data_hex":"<bare_hash><bare_hash><bare_hash><bare_hash>",'
        '"blockNumber":<block>,"block_timestamp":<timestamp>000,"raw_data":{"contract":[{'
        '"parameter":{"value":{"amount":<gwei>,"owner_address":"41<bare_from>",'
        '"to_address":"41<bare_to>"},"type_url":"type.googleapis.com/protocol.TransferContract"},'
        '"type":"TransferContract"}],"timestamp":<timestamp>000}}',
        "]}",
    ),
    "mtgox.csv": text(
        1_500_000,
        "Source,Target,Trade_Id,Bitcoins,Money,Money_Rate,Date,label\n",
        "<position>,<block>,<timestamp><gwei>,<value>,18.84,4.71,<date>,0",
    ),
    "bitcoin-etl.jsonl": text(
        150_000,
        "",
        '{"hash": "<bare_hash>", "block_number": <block>, "block_timestamp": <timestamp>, '
        '"is_coinbase": false, "inputs": [{"index": 0, "spent_transaction_hash": "<bare_hash>", '
        '"script_hex": "<bare_hash><bare_hash><bare_hash>", "addresses": ["bc1q<bare_from>"], '
        '"value": <gwei>00}], "outputs": [{"index": 0, "script_hex": "0014<bare_to>", '
        '"addresses": ["bc1q<bare_to>"], "value": <gwei>0}, {"index": 1, "script_hex": '
        '"0014<bare_from>", "addresses": ["bc1q<bare_from>"], "value": <gwei>}]}',
    ),
    "esplora.json": text(
        150_000,
        "[",
        '{"txid":"<bare_hash>","vin":[{"txid":"<bare_hash>","vout":0,"prevout":{"scriptpubkey":'
        '"0014<bare_from>","scriptpubkey_address":"bc1q<bare_from>","value":<gwei>00},"witness":'
        '["<bare_hash><bare_hash>","<bare_hash>"],"is_coinbase":false}],"vout":[{"scriptpubkey":'
        '"0014<bare_to>","scriptpubkey_address":"bc1q<bare_to>","value":<gwei>0},{"scriptpubkey":'
        '"0014<bare_from>","scriptpubkey_address":"bc1q<bare_from>","value":<gwei>}],"status":'
        '{"confirmed":true,"block_height":<block>,"block_time":<timestamp>}}',
        "]",
    ),
    "small-exports": small_exports,
}


def size_of(path: Path) -> int:
    """A gzip file counts unpacked."""
    if path.is_dir():
        return sum(file.stat().st_size for file in path.iterdir())
    if path.suffix == ".gz":
        return int.from_bytes(path.read_bytes()[-4:], "little")
    return path.stat().st_size


def main() -> None:
    folder = Path(sys.argv[1])
    folder.mkdir(exist_ok=True)
    print("| File | Rows | MB | Seconds | Million rows/s | MB/s |\n|---|---|---|---|---|---|")
    for name in sys.argv[2:] or FORMATS:
        path = folder / name
        if not path.exists():
            FORMATS[name](path)
        best = float("inf")
        for _ in range(RUNS):
            start = time.perf_counter()
            out = subprocess.check_output([BINARY, "inspect", "--json", path])
            best = min(best, time.perf_counter() - start)
        facts = json.loads(out)
        if facts["transfers"] != facts["rows"] and "change" not in facts["skipped"]:
            sys.exit(f"{name}: rows were left out: {facts['skipped']}")
        rows, size = facts["rows"], size_of(path) / 1e6
        print(
            f"| {name} | {rows:,} | {size:.0f} | {best:.2f} | {rows / best / 1e6:.2f} "
            f"| {size / best:.0f} |",
            flush=True,
        )


if __name__ == "__main__":
    main()
