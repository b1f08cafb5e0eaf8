"""The part that runs inside Calc. Calc's Python may lack numpy and be old, so it keeps to the standard library."""

from __future__ import annotations

import contextlib
import json
import pickle
import struct
import subprocess
import threading
from pathlib import Path
from typing import Any

import uno
import unohelper
from com.sun.star.lang import Locale, XServiceName
from com.sun.star.sheet import LocalizedName, XAddIn, XCompatibilityNames
from com.sun.star.sheet.FormulaResult import ERROR
from org.xlregress import XFunctions

SERVICE = "org.xlregress.Functions"
VALUE_ERROR = struct.unpack("<d", struct.pack("<Q", 0x7FF8 << 48 | 519))[0]
HERE = Path(uno.fileUrlToSystemPath(__file__) if __file__.startswith("file:") else __file__).parent
SETTINGS = json.loads((HERE / "settings.json").read_text(encoding="utf-8"))
FUNCTIONS = SETTINGS["functions"]


class Worker:
    """Started on the first call. It ends when its input closes, so it cannot outlive Calc."""

    def __init__(self) -> None:
        self.process: Any = None
        self.lock = threading.Lock()

    def ask(self, request: Any) -> Any:
        message = pickle.dumps(request, protocol=4)
        with self.lock:
            for _ in range(2):  # one that has died is replaced
                try:
                    self.process = self.process or subprocess.Popen(
                        SETTINGS["command"],
                        stdin=subprocess.PIPE,
                        stdout=subprocess.PIPE,
                        stderr=subprocess.DEVNULL,
                        creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
                    )
                    self.process.stdin.write(message)
                    self.process.stdin.flush()
                    return pickle.load(self.process.stdout)
                except (OSError, EOFError, pickle.UnpicklingError):
                    self.stop()
        reason = "Python did not answer. Run: xlregress doctor"
        return VALUE_ERROR if FUNCTIONS[request[0]]["single"] else ((VALUE_ERROR,), (reason,))

    def stop(self) -> None:
        process, self.process = self.process, None
        if process:
            with contextlib.suppress(OSError), process:
                process.kill()


WORKER = Worker()


def read_range(cells: Any) -> tuple[Any, int]:
    """A range's values, with errors as text, and its full height if it was cut to the used rows."""
    place, height = cells.RangeAddress, 0
    if place.EndRow >= 1_048_575:
        cursor = cells.Spreadsheet.createCursor()
        cursor.gotoEndOfUsedArea(False)
        height, last = place.EndRow - place.StartRow + 1, max(cursor.RangeAddress.EndRow - place.StartRow, 0)
        cells = cells.getCellRangeByPosition(0, 0, place.EndColumn - place.StartColumn, last)
    rows = cells.getDataArray()
    failed = cells.queryFormulaCells(ERROR).RangeAddresses
    if failed:
        rows = [list(row) for row in rows]
        for block in failed:
            for row in range(block.StartRow - place.StartRow, block.EndRow - place.StartRow + 1):
                for column in range(block.StartColumn - place.StartColumn, block.EndColumn - place.StartColumn + 1):
                    code = cells.getCellByPosition(column, row).getError()
                    rows[row][column] = SETTINGS["errors"].get(str(code), "#VALUE!")
    return rows, height


def call(name: str, given: Any) -> Any:
    ranges = FUNCTIONS[name]["ranges"]
    args = [read_range(arg) if is_range else (arg, 0) for arg, is_range in zip(given, ranges)]
    args += [(option, 0) for option in given[len(ranges) :]]
    while len(args) > len(ranges) and args[-1][0] is None:
        args.pop()
    return WORKER.ask((name, [value for value, _ in args], [height for _, height in args]))


class Functions(unohelper.Base, XFunctions, XAddIn, XServiceName, XCompatibilityNames):  # type: ignore[misc]
    def __init__(self, context: Any) -> None:
        self.locale = Locale("en", "US", "")

    def getServiceName(self) -> str:
        return SERVICE

    def setLocale(self, locale: Any) -> None:
        self.locale = locale

    def getLocale(self) -> Any:
        return self.locale

    def getProgrammaticFuntionName(self, display_name: str) -> str:  # misspelt in the interface
        return display_name

    def getDisplayFunctionName(self, name: str) -> str:
        return name

    def getFunctionDescription(self, name: str) -> str:
        return FUNCTIONS[name]["help"] if name in FUNCTIONS else ""

    def getDisplayArgumentName(self, name: str, position: int) -> str:
        return FUNCTIONS[name]["arguments"][position][0] if name in FUNCTIONS else ""

    def getArgumentDescription(self, name: str, position: int) -> str:
        return FUNCTIONS[name]["arguments"][position][1] if name in FUNCTIONS else ""

    def getProgrammaticCategoryName(self, name: str) -> str:
        return "Statistical"

    getDisplayCategoryName = getProgrammaticCategoryName

    def getCompatibilityNames(self, name: str) -> tuple[Any, ...]:
        """Lets xlsx files use the plain names."""
        return (LocalizedName(Locale("en", "US", ""), name),)


for _name in FUNCTIONS:
    setattr(Functions, _name, lambda self, *args, name=_name: call(name, args))

g_ImplementationHelper = unohelper.ImplementationHelper()
g_ImplementationHelper.addImplementation(Functions, SERVICE, ("com.sun.star.sheet.AddIn", SERVICE))
