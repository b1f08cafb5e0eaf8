"""xlregress recalc on 100,000 x 10, beside openpyxl's load and save. Run: python benchmarks/recalc.py"""

import os
import subprocess
import sys
import tempfile
import time

import numpy as np
import xlsxwriter


def run(*command):
    start = time.perf_counter()
    usage = os.wait4(subprocess.Popen([sys.executable, *command], stdout=subprocess.DEVNULL).pid, 0)[2]
    return f"{time.perf_counter() - start:.1f} s, {usage.ru_maxrss / 1024:.0f} MB"


rng = np.random.default_rng(0)
x = rng.normal(size=(100_000, 10))
for function in ("OLS_TABLE", "OLS_RESIDUALS"):
    with tempfile.TemporaryDirectory() as folder:
        with xlsxwriter.Workbook(f"{folder}/in.xlsx") as book:
            sheet = book.add_worksheet()
            for row, cells in enumerate(np.c_[x.sum(axis=1) + rng.normal(size=len(x)), x]):
                sheet.write_row(row, 0, cells)
            sheet.write_dynamic_array_formula("M1", f"={function}(A:A,B:K)")
        print(function, run("-m", "xlregress", "recalc", f"{folder}/in.xlsx", "-o", f"{folder}/out.xlsx"))
        print(
            "openpyxl",
            run("-c", f"import openpyxl; openpyxl.load_workbook('{folder}/in.xlsx').save('{folder}/o.xlsx')"),
        )
