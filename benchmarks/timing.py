"""Measuring one job beside its peer."""

import math
import subprocess
import sys
import time
import tracemalloc
from collections.abc import Callable
from typing import NamedTuple


class Row(NamedTuple):
    job: str
    peer: str
    target: float | None  # the least ratio of the peer's time to ours
    ours: float  # seconds
    theirs: float
    memory: float | None = None  # our peak, in MB

    def __str__(self) -> str:
        ratio = self.theirs / self.ours
        verdict = "" if self.target is None else f"{self.target:.2g}x" + " **missed**" * (ratio < self.target)
        memory = "" if self.memory is None else f"{self.memory:,.1f}"
        cells = [
            self.job,
            self.peer,
            _milliseconds(self.ours),
            _milliseconds(self.theirs),
            f"{ratio:.3g}x",
            verdict,
            memory,
        ]
        return f"| {' | '.join(cells if self.peer else [*cells[:3], '', '', '', memory])} |"


HEADER = "| Job | Peer | Ours, ms | Peer, ms | Ratio | Target | Our peak, MB |\n|---|---|--:|--:|--:|---|--:|"


def _milliseconds(seconds: float) -> str:
    return f"{1e3 * seconds:,.0f}" if seconds >= 0.1 else f"{1e3 * seconds:.3g}"


def best(job: Callable[[], object]) -> float:
    """The fastest of the runs that fit in half a second, and of at least two."""
    times = []
    time.sleep(0.2)  # lets the other side's threads stop spinning
    while len(times) < 2 or sum(times) < 0.5:
        start = time.perf_counter()
        job()
        times.append(time.perf_counter() - start)
    return min(times)


def measure(name: str, ours: Callable[[], object]) -> Row:
    seconds = best(ours)
    tracemalloc.start()
    ours()
    memory = tracemalloc.get_traced_memory()[1] / 1e6
    tracemalloc.stop()
    return Row(name, "", None, seconds, math.nan, memory)


def compare(name: str, ours: Callable[[], object], *peers: tuple[str, float | None, Callable[[], object]]) -> list[Row]:
    own = measure(name, ours)
    return [own._replace(peer=peer, target=target, theirs=best(job)) for peer, target, job in peers]


def process(*arguments: object, runs: int = 1) -> tuple[float, float]:
    """Seconds and peak MB of a fresh Python process."""
    # A child's peak counts that of its parent, so a small process starts it.
    watcher = (
        "import os, subprocess as s, sys; _, status, usage = os.wait4(s.Popen(sys.argv[1:], "
        "stdout=s.DEVNULL).pid, 0); print(usage.ru_maxrss); sys.exit(status != 0)"
    )
    results = []
    for _ in range(runs):
        start = time.perf_counter()
        peak = subprocess.check_output([sys.executable, "-S", "-c", watcher, sys.executable, *map(str, arguments)])
        results.append((time.perf_counter() - start, int(peak) / 1024))
    return min(results)
