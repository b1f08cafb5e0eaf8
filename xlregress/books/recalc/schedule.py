"""The order of calculation. A formula runs when the cells that it turns out to read are ready."""

from __future__ import annotations

from typing import Any

from ...errors import FileError
from ..area import Area
from ..package import Package
from .binding import Binding
from .builtins import SPILLING
from .calls import Calls
from .engine import Engine, Unsupported
from .sheet import Sheet, Task

_PASSES = 20


class _Waiting(Exception):
    def __init__(self, tasks: list[Task]) -> None:
        self.tasks = tasks


class _Sheets(dict[str, Sheet]):
    """Each sheet is loaded when first needed."""

    def __init__(self, package: Package, only_missing: bool) -> None:
        self._package, self._only_missing = package, only_missing

    def __missing__(self, name: str) -> Sheet:
        self[name] = Sheet(self._package, name, self._only_missing)
        self[name].clear()
        return self[name]


class Calculation:
    def __init__(self, package: Package, only_missing: bool = False) -> None:
        """With `only_missing`, formulas that have a stored value keep it."""
        self.package = package
        self.sheets = _Sheets(package, only_missing)
        self.calls = Calls(Engine(package.date1904), self)
        self._ready: dict[Area, tuple[bool, str]] = {}
        self._again = False
        self._task: Task

    def run(self, *names: str) -> None:
        """A spill's size is known only afterwards. If it reaches cells that were already read, start again."""
        for _ in range(_PASSES):
            self._again = False
            for name in (*names, *self.sheets):
                if name in self.sheets or next(self.package.formulas(name), None):
                    sheet = self.sheets[name]
                    for task in [*sheet.arrays, *sheet.tasks.values()]:
                        self._complete(task)
            if not self._again and all(task.done for sheet in self.sheets.values() for task in sheet.arrays):
                return
            self._ready.clear()
            self.calls.remembered.clear()
            for sheet in self.sheets.values():
                sheet.clear()
        raise FileError(f"The spills in {self.package.path} keep changing one another's size. Move them apart.")

    def _complete(self, first: Task) -> None:
        stack = [first]
        while stack:
            task = stack[-1]
            try:
                if not task.done:
                    self._attempt(task)
                stack.pop()
            except _Waiting as waiting:
                stack += reversed(waiting.tasks)

    def _attempt(self, task: Task) -> None:
        self._task, formula = task, task.formula
        task.started, task.inputs = True, []
        self.calls.engine.values.clear()
        binding = Binding(self, formula)
        result: list[list[Any]] = []
        try:
            result = binding.result()
        except Unsupported as refusal:
            task.failure = task.failure or f"{formula.cell} {refusal}."
        except RecursionError:
            task.failure = task.failure or f"{formula.cell} is nested too deeply."
        task.regression |= any(name.startswith("OLS_") for name in binding.functions)
        sheet, before = self.sheets[formula.cell.sheet], task.extent
        if not task.failure:
            was_spill = formula.kind == "array" and (self.package.through_openpyxl or not formula.stored)
            modern = task.regression or not binding.functions.isdisjoint(SPILLING)
            sheet.place(task, result, formula.kind == "spill" or (was_spill and modern))
        task.done = True
        if task.extent.hull(before) != before:
            self._again |= any(area.overlaps(task.extent) for area in self._ready)

    def need(self, area: Area) -> None:
        """See that these cells are calculated, and let the running task inherit what they depend on."""
        task = self._task
        if area not in self._ready:
            sources = list(self.sheets[area.sheet].filling(area))
            waiting = [source for source in sources if not source.started]
            if waiting:
                raise _Waiting(waiting)
            if not all(source.done for source in sources):
                task.failure = f"{task.formula.cell} depends on its own result, through {area}."
                task.regression |= any(source.regression or "OLS_" in source.formula.text for source in sources)
                return
            failure = next((source.failure for source in sources if source.failure), "")
            self._ready[area] = any(source.regression for source in sources), failure
        regression, failure = self._ready[area]
        task.regression |= regression
        task.failure = task.failure or failure
        task.inputs.append(area)

    def read(self, area: Area) -> list[list[Any]]:
        self.need(area)
        return self.sheets[area.sheet].read(area)

    def used_rows(self, sheet: str) -> int:
        return len(self.sheets[sheet].rows)

    def spill_of(self, cell: Area) -> Area | None:
        self.need(cell)
        sheet = self.sheets[cell.sheet]
        formula, task = sheet.formulas.get(cell[1:3]), sheet.tasks.get(cell[1:3])
        if formula is None or sheet.get(cell[1:3]) == "#SPILL!":
            return None
        return formula.extent if task is None else task.extent
