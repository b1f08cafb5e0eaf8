"""Correct digits of the worst coefficient on NIST's files, beside other programs. Needs R, LibreOffice and Gnumeric."""

import csv
import subprocess
import tempfile
from pathlib import Path

import numpy as np
import openpyxl
import statsmodels.api as sm
from openpyxl.utils import get_column_letter
from openpyxl.worksheet.formula import ArrayFormula

from tests.support import nist
from tests.support.rational import digits
from xlregress.udfs import OLS_TABLE


def powers(case):
    return np.hstack([np.array(case.x) ** power for power in range(1, case.degree + 1)])


def by_statsmodels(case, folder):
    return sm.OLS(case.y, sm.add_constant(powers(case)) if case.intercept else powers(case)).fit().params


def by_r(case, folder):
    np.savetxt(f"{folder}/data.txt", np.hstack([case.y, powers(case)]), "%.17g")
    script = f"cat(sprintf('%.17g', coef(lm(V1 ~ . + {int(case.intercept)}, read.table('data.txt')))))"
    words = subprocess.check_output(["Rscript", "-e", script], cwd=folder, text=True).split()
    return [float(word.replace("NA", "nan")) for word in words]


def by_linest(case, folder, command):
    book, n, k = openpyxl.Workbook(), len(case.y), powers(case).shape[1]
    book.active.append([0])
    for row, (y, x) in enumerate(zip(case.y, case.x), 2):
        book.active.append([*y, *x, *(f"=B{row}^{power}" for power in range(2, case.degree + 1))])
    last = get_column_letter(k + 1)
    book.active["A1"] = ArrayFormula(f"A1:{last}1", f"=LINEST(A2:A{n + 1},B2:{last}{n + 1},{int(case.intercept)})")
    book.save(f"{folder}/in.xlsx")
    subprocess.run(command, cwd=folder, check=True, capture_output=True)
    with open(f"{folder}/in.csv") as file:
        return [float(cell.replace("−", "-")) for cell in next(csv.reader(file))][::-1][not case.intercept :]


def by_libreoffice(case, folder):
    raw = "csv:Text - txt - csv (StarCalc):44,34,76,1,,0,false,true,false"
    return by_linest(
        case,
        folder,
        ["soffice", f"-env:UserInstallation=file://{folder}/profile", "--headless", "--convert-to", raw, "in.xlsx"],
    )


def by_gnumeric(case, folder):
    return by_linest(case, folder, ["ssconvert", "--recalc", "in.xlsx", "in.csv"])


def report(source):
    print(
        "| Data | xlregress | its standard errors | R `lm` | statsmodels | LibreOffice | Gnumeric |\n|---|" + "--:|" * 6
    )
    with tempfile.TemporaryDirectory() as folder:
        for name in nist.NAMES:
            case = nist.read_certified(Path(source, f"{name}.dat"))
            _, coef, se, *_ = zip(*OLS_TABLE(case.y, case.x, case.intercept, "degree", case.degree)[1:])
            cells = [f"{digits(coef, case.coef):.1f}", f"{digits(se, case.se):.1f}"]
            for peer in (by_r, by_statsmodels, by_libreoffice, by_gnumeric):
                values = peer(case, folder)
                cells.append("drops a term" if np.isnan(values).any() else f"{max(0, digits(values, case.coef)):.1f}")
            print(f"| {name} | {' | '.join(cells)} |")
