"""The known ways in which an installation fails."""

import sys
from pathlib import Path

from .. import __version__
from .excel import setup as excel
from .launch import Finding, probe
from .libreoffice import setup as libreoffice


def examine(folder: Path | None) -> list[Finding]:
    own = probe(sys.executable)
    if isinstance(own, str):
        return [Finding(own, "Install xlregress again with pip.")]
    return [Finding(f"xlregress {__version__} runs in {own.python}."), *excel.examine(folder), *libreoffice.examine()]
