"""A sheet's cells while it is being calculated."""

from __future__ import annotations

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

from ... import limits
from ...cells.values import NA, ErrorValue
from ..area import COLUMNS, ROWS, Area
from ..package import Formula, Package
from .engine import Unsupported

Place = tuple[int, int]


@dataclass(eq=False, slots=True)
class Task:
    formula: Formula
    extent: Area  # the cells that it fills, as far as is known
    started: bool = False
    done: bool = False
    failure: str = ""  # why it has no value, naming the cell where that began
    regression: bool = False  # calls an OLS_ function, or depends on a cell that does
    note: str = ""
    inputs: list[Area] = field(default_factory=list)


class Sheet:
    def __init__(self, package: Package, name: str, only_missing: bool) -> None:
        self.package, self.name = package, name
        self.rows = package.values(name)
        self.formulas = {formula.cell[1:3]: formula for formula in package.formulas(name)}
        self.tasks = {
            place: Task(formula, formula.extent)
            for place, formula in self.formulas.items()
            if not (only_missing and formula.stored)
        }
        self.arrays = [task for task in self.tasks.values() if task.formula.kind != "plain"]
        self._wide = dict.fromkeys(task for task in self.arrays if task.extent.size > 1)
        self._task_rows: dict[int, list[int]] = defaultdict(list)
        for row, column in sorted(self.tasks):
            self._task_rows[column].append(row)
        self.stored = {place: self.get(place) for task in self.tasks.values() for place in self.own(task, task.extent)}
        self._fixed = package.merged(name) + [t.area for t in package.tables.values() if t.area.sheet == name]

    def own(self, task: Task, extent: Area) -> Iterator[Place]:
        """The cells of an extent, less any other formula that was typed into it."""
        anchor = task.formula.cell[1:3]
        return (place for place in extent.cells() if place == anchor or place not in self.formulas)

    def get(self, place: Place) -> Any:
        row, column = place
        return self.rows[row][column] if row < len(self.rows) and column < len(self.rows[row]) else None

    def clear(self) -> None:
        """Empty every calculated cell: saved spill cells would otherwise block their own spill."""
        for task in self.tasks.values():
            for row, column in self.own(task, task.extent) if task.done or not task.started else ():
                if row < len(self.rows) and column < len(self.rows[row]):
                    self.rows[row][column] = None
            task.started = task.done = task.regression = False
            task.failure = task.note = ""

    def read(self, area: Area) -> list[list[Any]]:
        if area.size > limits.CELLS:
            raise Unsupported(f"reads {area}, which is over the limit of {limits.CELLS:,} cells")
        left, right, blank = area.left, area.right, [None] * area.width
        rows = [row[left:right] for row in self.rows[area.top : area.bottom]]
        if rows and min(map(len, rows)) < area.width:
            rows = [row + blank[len(row) :] for row in rows]
        return rows + [blank] * (area.height - len(rows))

    def filling(self, area: Area) -> Iterator[Task]:
        """The tasks that give values to these cells."""
        for column in range(area.left, area.right) if area.width < 50 else list(self._task_rows):
            rows = self._task_rows.get(column, ()) if area.left <= column < area.right else ()
            for row in rows[bisect_left(rows, area.top) : bisect_left(rows, area.bottom)]:
                yield self.tasks[row, column]
        yield from (task for task in self._wide if task.extent.overlaps(area))

    def place(self, task: Task, result: list[list[Any]], spills: bool) -> None:
        cell, height, width = task.formula.cell, len(result), len(result[0])
        if spills:
            task.extent = cell._replace(height=height, width=width)
            obstacle = self._obstacle(task) if task.extent.size > 1 else None
            if obstacle:
                task.note = f"{cell} cannot spill into {task.extent.address}: {obstacle} is in the way."
                task.extent, result = cell, [[ErrorValue("#SPILL!")]]
        else:
            # A fixed array repeats a single row or column, cuts what is over, and shows #N/A in what is left.
            task.extent = extent = task.formula.extent
            gap = [ErrorValue(NA)] * extent.width
            result = [
                row * extent.width if width == 1 else (row + gap)[: extent.width] for row in result[: extent.height]
            ]
            result += (result if height == 1 else [gap]) * (extent.height - len(result))
            if task.regression and (height > extent.height or width > extent.width):
                task.note = (
                    f"{cell} is not a spilling formula, so it shows only part of its {height} by {width} result."
                )
        if task.extent.size > 1:
            self._wide[task] = None
        self.rows += [[] for _ in range(len(self.rows), task.extent.bottom)]
        for row, values in zip(self.rows[cell.top : task.extent.bottom], result):
            row += [None] * (cell.left - len(row))
            row[cell.left : task.extent.right] = values

    def _obstacle(self, task: Task) -> str | None:
        extent = task.extent
        if extent.bottom > ROWS or extent.right > COLUMNS:
            return "the edge of the sheet"
        for area in self._fixed:
            if area.overlaps(extent):
                return f"the table or merged range {area.address}"
        for other in self.filling(extent):
            if other is not task and (
                other.formula.cell.overlaps(extent) or other.formula.kind != "spill" or other.done
            ):
                return other.formula.cell.address
        for row, values in enumerate(self.read(extent), extent.top):
            if values.count(None) < extent.width:
                column = next(i for i, value in enumerate(values, extent.left) if value is not None)
                return Area(self.name, row, column).address
        return None

    def touched(self, task: Task) -> Iterator[Place]:
        """The cells that a task filled, or left empty by shrinking."""
        yield from self.own(task, task.extent)
        if task.extent.hull(task.formula.extent) != task.extent:
            yield from self.own(task, task.formula.extent)
