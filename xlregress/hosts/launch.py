"""What an add-in records of the Python that serves it, and whether that Python still does."""

from __future__ import annotations

import hashlib
import json
import subprocess
import sys
from pathlib import Path
from typing import NamedTuple

from ..errors import HostError

# Neither PYTHONPATH nor the current folder, which may be a downloaded workbook's, has a say in what is imported.
FLAGS = ("-E", "-P")
_PROBE = "import json, xlregress.hosts.launch as launch; print(json.dumps(launch.Build.current()))"


class Finding(NamedTuple):
    text: str
    remedy: str = ""  # none if all is well


class Build(NamedTuple):
    python: str
    functions: str  # a digest of their names and arguments
    xlwings: str

    @staticmethod
    def current() -> Build:
        from importlib.metadata import version

        from ..functions import FUNCTIONS

        signatures = repr([(name, list(function.argument_help)) for name, function in FUNCTIONS.items()])
        return Build(sys.executable, hashlib.sha256(signatures.encode()).hexdigest()[:8], version("xlwings"))


def probe(python: str) -> Build | str:
    """Start an interpreter as an add-in would. Gives what it would build, or why it cannot serve."""
    if not Path(python).is_file():
        return f"The add-in starts {python}, which has moved or was removed."
    try:
        done = subprocess.run([python, *FLAGS, "-c", _PROBE], capture_output=True, timeout=120, check=True)
        return Build(*json.loads(done.stdout))
    except subprocess.CalledProcessError as error:
        reason = error.stderr.decode(errors="replace").strip().rpartition("\n")[2]
    except (OSError, ValueError, subprocess.TimeoutExpired) as error:
        reason = str(error)
    return f"{python} cannot load xlregress by itself ({reason})."


def this_build() -> Build:
    found = probe(sys.executable)
    if isinstance(found, str):
        raise HostError(f"{found} Install xlregress into it with pip, then try again.")
    return found


def compare(built: Build, host: str) -> list[Finding]:
    again = f"Run: xlregress install {host}"
    now = probe(built.python)
    if isinstance(now, str):
        return [Finding(now, again)]
    findings = [Finding(f"It is served by {built.python}.")]
    if now.functions != built.functions:
        findings.append(Finding("The functions have changed since the add-in was built.", again))
    if host == "excel" and now.xlwings != built.xlwings:
        findings.append(Finding(f"It was built for xlwings {built.xlwings}, but {now.xlwings} is installed.", again))
    return findings
