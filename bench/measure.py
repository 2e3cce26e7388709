"""Runs a command, and says how long it took and how much memory it held."""

import os
import re
import subprocess
import tempfile
import threading
import time
from dataclasses import dataclass
from pathlib import Path

BINARY = Path(__file__).parents[1] / ".build/release/bin/chainsift"


@dataclass
class Cost:
    seconds: float = 0
    resident_mb: float = 0  # The peak, mapped files included.
    anonymous_mb: float = 0  # The peak, sampled every 20 ms.
    processor_seconds: float = 0
    foreign_seconds: float = 0  # Of the processors, which other programs took meanwhile.

    def __add__(self, later: "Cost") -> "Cost":
        return Cost(
            self.seconds + later.seconds,
            max(self.resident_mb, later.resident_mb),
            max(self.anonymous_mb, later.anonymous_mb),
            self.processor_seconds + later.processor_seconds,
            self.foreign_seconds + later.foreign_seconds,
        )

    def __str__(self) -> str:
        time = f"{self.seconds:.1f} s" if self.seconds >= 1 else f"{1000 * self.seconds:.0f} ms"
        text = f"{time} ({self.processor_seconds:.1f} CPU s), "
        text += f"{self.resident_mb:,.0f} MB ({self.anonymous_mb:,.0f} anonymous)"
        if self.foreign_seconds > 0.05 + 0.1 * self.seconds:
            text += f"  DISTURBED: other programs ran for {self.foreign_seconds:.1f} s"
        return text


def foreign_time() -> float:
    ticks = [int(word) for word in Path("/proc/stat").read_text().split()[1:4]]
    return sum(ticks) / os.sysconf("SC_CLK_TCK") - sum(os.times()[:4])


def measure(*command: object) -> Cost:
    # The peak that wait4 reports would start from this process's own.
    cost = Cost()
    ended = threading.Event()

    def watch(status: Path) -> None:
        while not ended.wait(0.02):
            try:
                sizes = dict(re.findall(r"(VmHWM|RssAnon):\s+(\d+)", status.read_text()))
            except OSError:
                return
            cost.resident_mb = max(cost.resident_mb, int(sizes.get("VmHWM", 0)) * 1024 / 1e6)
            cost.anonymous_mb = max(cost.anonymous_mb, int(sizes.get("RssAnon", 0)) * 1024 / 1e6)

    words = [str(word) for word in command]
    with tempfile.TemporaryFile("w+") as log:
        foreign, own = foreign_time(), sum(os.times()[2:4])
        started = time.perf_counter()
        process = subprocess.Popen(words, stdout=subprocess.DEVNULL, stderr=log)
        watcher = threading.Thread(target=watch, args=[Path(f"/proc/{process.pid}/status")])
        watcher.start()
        process.wait()
        cost.seconds = time.perf_counter() - started
        cost.foreign_seconds = foreign_time() - foreign
        cost.processor_seconds = sum(os.times()[2:4]) - own
        ended.set()
        watcher.join()
        log.seek(0)
        if process.returncode != 0:
            raise SystemExit(f"{' '.join(words)} failed:\n{log.read()}")
        if os.environ.get("VERBOSE"):
            print(log.read(), end="")
    return cost


def chainsift(*arguments: object) -> Cost:
    return measure(BINARY, *arguments)


def median_of(runs: int, *arguments: object) -> Cost:
    return sorted((chainsift(*arguments) for _ in range(runs)), key=lambda c: c.seconds)[runs // 2]
