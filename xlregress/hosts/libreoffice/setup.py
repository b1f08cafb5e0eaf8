"""Installing, removing and examining the LibreOffice extension."""

import json
import os
import re
import shutil
import subprocess
import tempfile
from pathlib import Path

from ...errors import HostError, shorten
from ..launch import Build, Finding, compare, this_build

IDENTIFIER = "org.xlregress"
OLDEST = (25, 2)  # older ones do not find the functions of an xlsx file
_FOLDERS = ("/Applications/LibreOffice.app/Contents/MacOS", r"C:\Program Files\LibreOffice\program")


def _program(name: str) -> str | None:
    folders = [
        os.environ.get("PATH", ""),
        *_FOLDERS,
        *map(str, sorted(Path("/opt").glob("libreoffice*/program"), reverse=True)),
    ]
    return shutil.which(name, path=os.pathsep.join(folders))


def _run(name: str, *args: str) -> tuple[bool, str]:
    program = _program(name)
    if program is None:
        raise HostError(
            f"LibreOffice's {name} was not found. Install LibreOffice 25.2 or later, or put its program folder on PATH."
        )
    # On Linux, LibreOffice takes its Python's libraries from the first python3 on PATH, and a venv's has no uno.
    env = {**os.environ, "PATH": os.pathsep.join(["/usr/bin", *os.get_exec_path()])} if os.name == "posix" else None
    try:
        done = subprocess.run([program, *args], stdin=subprocess.DEVNULL, capture_output=True, timeout=180, env=env)
    except (OSError, subprocess.TimeoutExpired) as error:
        return False, str(error)
    return done.returncode == 0, (done.stdout + done.stderr).replace(b"\0", b"").decode(errors="replace")


def _unopkg(command: str, *args: str) -> tuple[bool, str]:
    """For root, unopkg offers only the installation that all users share."""
    root = hasattr(os, "geteuid") and os.geteuid() == 0
    return _run("unopkg", command, *["--shared"] * root, *args)


def _version() -> Finding:
    match = re.search(r"(\d+)\.(\d+)\.\d", _run("soffice", "--version")[1])
    remedy = "Install 25.2 or later (on Debian 12, from bookworm-backports)."
    if match is None:
        return Finding("LibreOffice does not start.", remedy)
    if (int(match[1]), int(match[2])) < OLDEST:
        return Finding(f"LibreOffice {match[1]}.{match[2]} is too old.", remedy)
    return Finding(f"LibreOffice {match[1]}.{match[2]} is installed.")


def _failure(verb: str, output: str) -> HostError:
    return HostError(
        f"LibreOffice could not {verb} the extension ({shorten(output, 200)}). Close LibreOffice and try again. "
        "On Linux it also needs its Python support, the package python3-uno or libreoffice-pyuno."
    )


def install() -> str:
    version = _version()
    if version.remedy:
        raise HostError(" ".join(version))
    build = this_build()
    from .build import extension

    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "xlregress.oxt")
        path.write_bytes(extension(build))
        succeeded, output = _unopkg("add", "--force", str(path))
    if not succeeded:
        raise _failure("add", output)
    return "Installed the xlregress extension. Restart LibreOffice, and the OLS_ functions are in Calc."


def uninstall() -> str:
    if not _unopkg("list", IDENTIFIER)[0]:
        return "The xlregress extension is not installed."
    succeeded, output = _unopkg("remove", IDENTIFIER)
    if not succeeded:
        raise _failure("remove", output)
    return "Removed the xlregress extension."


def examine() -> list[Finding]:
    if _program("unopkg") is None or _program("soffice") is None:
        return [Finding("LibreOffice was not found, so its extension was not examined.")]
    version = _version()
    listing = _unopkg("list", IDENTIFIER)[1]
    built = re.search(r"Build: (\[.*\])", listing)
    if built is None:
        return [version, Finding("Its extension is not installed. `xlregress install libreoffice` adds it.")]
    if "is registered: no" in listing:
        return [version, Finding("Its extension is disabled.", "Run: xlregress install libreoffice")]
    return [version, Finding("Its extension is installed."), *compare(Build(*json.loads(built[1])), "libreoffice")]
