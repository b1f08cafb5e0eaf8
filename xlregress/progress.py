"""A status line for slow work, shown only on a terminal and only after a second."""

import sys
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

DELAY = 1.0


@contextmanager
def progress(first: str) -> Iterator[Callable[[str], None]]:
    """Gives a function that names the next stage."""
    stages, began, finished = [first], time.monotonic(), threading.Event()

    def show() -> None:
        width = 0
        while not finished.wait(0.2 if width else DELAY):
            line = f"{stages[-1]}... {time.monotonic() - began:.0f} s"
            print(f"\r{line:{width}}", end="", file=sys.stderr, flush=True)
            width = max(width, len(line))
        if width:
            print(f"\r{'':{width}}\r", end="", file=sys.stderr, flush=True)

    thread = threading.Thread(target=show if sys.stderr.isatty() else None)
    thread.start()
    try:
        yield stages.append
    finally:
        finished.set()
        thread.join()
