"""The built add-in, run in pyOpenVBA's interpreter down to xlwings' real CallUDF. None of this is Excel itself."""

import os
import re
import shlex
import subprocess
import sys

import pytest
from oletools.olevba import VBA_Parser
from pyopenvba import ExcelFile
from pyopenvba.apps.excel import ExcelApplication
from pyopenvba.integrity import check_file
from pyopenvba.interpreter import EMPTY, Interpreter, VBAArray, VBAErrorValue, VBAObject, member, method

from tests.support import xlwings_bridge
from tests.support.grids import INTERCEPT, SLOPE, X, Y, assert_grid, cols
from xlregress.cli import main
from xlregress.functions import FUNCTIONS
from xlregress.functions.example import Ref, dataset, literal
from xlregress.hosts.excel import build
from xlregress.hosts.launch import Build

# The interpreter cannot call a DLL, so this takes the place of the one module that does.
CONNECTION = """
Private server As Object
Public Sub UseServer(given As Object)
    Set server = given
End Sub
Public Function PythonServer() As Object
    If server Is Nothing Then Err.Raise 1000, , "No process"
    Set PythonServer = server
End Function
"""
NA, DIV0, VALUE = (VBAErrorValue(number) for number in (2042, 2007, 2015))


def from_vba(value):
    """As pywin32 delivers a Variant."""
    if isinstance(value, VBAArray):
        spans = [range(low, high + 1) for low, high in value.bounds]
        if len(spans) == 1:
            return tuple(from_vba(value.get([i])) for i in spans[0])
        return tuple(tuple(from_vba(value.get([r, c])) for c in spans[1]) for r in spans[0])
    if isinstance(value, VBAErrorValue):
        return -2146828288 + value.number
    return None if value is EMPTY else int(value) if isinstance(value, int) and type(value) is not bool else value


def to_vba(value):
    if not isinstance(value, list):
        return value
    if not isinstance(value[0], list):
        return VBAArray([(0, len(value) - 1)], items=value)
    items = [cell for column in zip(*value) for cell in column]
    return VBAArray([(0, len(value) - 1), (0, len(value[0]) - 1)], items=items)


class Server(VBAObject):
    def __init__(self, run):
        self.run, self.sent = run, None

    @method
    def CallUDF(self, module, name, args):
        self.sent = from_vba(args)
        return to_vba(self.run(xlwings_bridge.call, module, name, self.sent))


@pytest.fixture(scope="module")
def addin(tmp_path_factory):
    folder = tmp_path_factory.mktemp("Zoë's add-ins")
    assert main(["install", "excel", "--dir", str(folder)]) == 0
    return folder / "xlregress.xlam"


class Excel:
    def __init__(self, addin, server):
        self.app, self.server = ExcelApplication(), server
        self.app.add_workbook()
        with ExcelFile(addin) as book:
            for name in (name for name in book.module_names() if name.startswith("xlr")):
                self.app.add_module(CONNECTION if name == "xlrConnection" else book.get_module(name), name=name)
        self.app.run("UseServer", server)
        self.count = 0

    def fill(self, rows):
        for number, row in enumerate(rows, 1):
            for letter, value in zip("ABCDEF", row):
                if value is not None:
                    self.app.sheet(1).set_value(f"{letter}{number}", value)

    def run(self, code):
        """Runs VBA statements, in which [A1:B2] is a range; gives the value of `result`."""
        self.count += 1
        code = re.sub(r"\[([A-Z0-9:,]+)\]", r'Range("\1")', code)
        self.app.add_module(
            f"Function Run{self.count}()\nDim result\n{code}\nRun{self.count} = result\nEnd Function",
            name=f"M{self.count}",
        )
        result = self.app.interpreter.run(f"Run{self.count}")
        return plain(result)

    def __call__(self, expression):
        return self.run(f"result = {expression}")


def plain(value):
    if not isinstance(value, VBAArray):
        return value
    spans = [range(low, high + 1) for low, high in value.bounds]
    return value.items if len(spans) == 1 else [[value.get([r, c]) for c in spans[1]] for r in spans[0]]


@pytest.fixture
def excel(addin, xlwings_process):
    ready = Excel(addin, Server(xlwings_process))
    ready.fill([["y", "x"], *cols(Y, X), [99, None]])
    return ready


def test_the_file_is_sound_and_another_reader_finds_every_wrapper(addin):
    assert check_file(addin).issues == ()
    sources = {name: code for _, _, name, code in VBA_Parser(str(addin)).extract_macros()}
    assert re.findall(r"Public Function (\w+)", sources["xlrFunctions.bas"]) == list(FUNCTIONS)
    assert "Zoomer Analytics" in sources["xlrConnection.bas"] and "App_WorkbookOpen" in sources["ThisWorkbook.cls"]
    for code in sources.values():
        assert code.isascii() and max(map(len, code.splitlines())) < 1000 and not re.search(r"(_\r?\n.*){24}", code)


def test_numbers_tables_and_options(excel):
    assert_grid(excel("OLS_SLOPE([A1:A10], [B1:B10])"), SLOPE)
    assert_grid(excel("OLS_COEFS([A1:A10], [B1:B10])"), [["Intercept", INTERCEPT], ["x", SLOPE]])
    through_origin = sum(x * y for x, y in zip(X, Y)) / sum(x * x for x in X)
    assert_grid(excel("OLS_COEFS([A1:A10], [B1:B10], False)"), ["x", through_origin])
    assert_grid(excel('OLS_PREDICT([A1:A9], [B1:B9], Array(0, 1), "headers", True)'), [INTERCEPT, INTERCEPT + SLOPE])
    assert excel('OLS_GET([A1:A9], [B1:B9], "n", , "weights", [B1:B9])') == 8


def test_every_example(addin, xlwings_process):
    for name, function in FUNCTIONS.items():
        excel, example = Excel(addin, Server(xlwings_process)), function.example
        excel.fill(dataset(example.data))
        arguments = ", ".join(f"[{arg}]" if isinstance(arg, Ref) else literal(arg) for arg in example.arguments)
        expected = function.evaluate(*example.values())
        if isinstance(expected, list):
            expected = [[NA if cell == "#N/A" else cell for cell in row] for row in expected]
        assert excel(f"{name}({arguments})") == (
            expected[0] if isinstance(expected, list) and len(expected) == 1 else expected
        )


def test_errors_are_real_in_both_directions(excel):
    assert excel("OLS_RESIDUALS([A1:A10], [B1:B10])")[9] == [NA] * 5
    assert excel("OLS_COEFS([A1:A9], [B1:B8])")[0] == [VALUE]
    assert excel("OLS_SLOPE([A1:A9], [B1:B9,A1:A9])") == VALUE
    excel.run('[B10].Formula = "=1/0"')
    assert excel("OLS_SLOPE([A1:A10], [B1:B10])") == DIV0
    excel.run("UseServer Nothing")
    (error,), (reason,) = excel("OLS_COEFS([A1:A9], [B1:B9])")
    assert error == VALUE == excel("OLS_SLOPE([A1:A9], [B1:B9])") and "xlregress doctor" in reason


def test_currency_keeps_its_digits(excel):
    excel.run('[B2].Value2 = 1.23456789\n[B2].NumberFormat = "$0.00"\nresult = OLS_SLOPE([A1:A9], [B1:B9])')
    assert excel.server.sent[3][1] == (1.23456789,)


def test_whole_columns_on_two_sheets_stay_aligned(excel):
    excel.run(
        "Set first = ActiveSheet\nSet other = Worksheets.Add\nother.Name = "
        '"Other"\nother.Range("A1:A9").Value2 = first.Range("B1:B9").Value2\nfirst.Activate'
    )
    assert_grid(excel('OLS_SLOPE([A:A], Worksheets("Other").Range("A:A"))'), SLOPE)
    assert [len(arg) for arg in excel.server.sent[2:]] == [10, 9]
    assert excel("OLS_SLOPE([A:A], [B2:B1048576])") == VALUE


def test_only_unbound_ols_formulas_are_entered_again(excel):
    excel.app.add_module(
        (
            "Public Changed As String\nPrivate Sub Worksheet_Change(ByVal Target As Range)\nChanged = "
            'Changed & Target.Address(False, False) & " "\nEnd Sub'
        ),
        name="Sheet1",
        kind="document",
    )
    excel.run("Application.Calculation = xlCalculationManual")
    formulas = [
        "=OLS_SLOPE(A1:A9,B1:B9)",
        "=1+_xludf.OLS_SLOPE(A1:A9,B1:B9)",
        '=""OLS_SLOPE(""',
        "=MY_OLS_SLOPE(1)",
        "=A2",
    ]
    excel.run("\n".join(f'[D{row}].Formula2 = "{formula}"' for row, formula in enumerate(formulas, 1)))
    assert excel.run('Sheet1.Changed = ""\nRebindSheet ActiveSheet, False\nresult = Sheet1.Changed') == "D1 D2 "
    assert excel("[D2].Formula2") == "=1+OLS_SLOPE(A1:A9,B1:B9)"


class Colleagues(VBAObject):
    """A workbook with links, which the interpreter's own workbooks cannot have."""

    def __init__(self, links):
        self.links, self.changed = links, []

    @method
    def LinkSources(self, kind):
        return to_vba(self.links) if self.links else EMPTY

    @method
    def ChangeLink(self, old, new, kind):
        self.changed.append(old)


def test_only_links_to_another_copy_are_changed(excel):
    theirs = r"C:\Users\other\XLSTART\XLRegress.xlam"
    book = Colleagues([r"C:\data.xlsx", r"C:\not-xlregress.xlam", theirs])
    assert excel.app.run("RepointLinks", book) is True and book.changed == [theirs]
    assert excel.app.run("RepointLinks", Colleagues([])) is False


def test_help_reaches_macro_options(addin):
    described = {}

    class Application(VBAObject):
        @method
        def MacroOptions(self, Macro, Description, Category, ArgumentDescriptions):
            described[Macro] = [Description, *ArgumentDescriptions.items]

        @member
        def Name(self):
            return "xlregress.xlam"

    with ExcelFile(addin) as book:
        source = book.get_module("xlrHelp").replace("ThisWorkbook.Saved = True", "")
    vba = Interpreter()
    vba.add_module(source, name="xlrHelp")
    vba.add_module(
        (
            "Public Application, ThisWorkbook\nSub Go(a)\nSet Application = a\nSet ThisWorkbook = "
            "a\nDescribeFunctions\nEnd Sub"
        ),
        name="Host",
    )
    vba.run("Go", [Application()])
    assert described == {
        f"'xlregress.xlam'!{name}": [f.help, *f.argument_help.values()] for name, f in FUNCTIONS.items()
    }


def test_the_launch_command_is_fixed_and_survives_any_path():
    python = "C:\\Users\\Zoë O'Neil & 孫 😀\\" + "long " * 300 + "\\python.exe"
    source = build.modules(Build(python, "", "0.0"))["Connection"]
    vba = Interpreter()
    vba.add_module(source, name="Connection")
    command = vba.run("LaunchCommand").encode("utf-16", "surrogatepass").decode("utf-16")
    assert command == f'"{python}" -E -P -m xlregress.hosts.excel.server $(CLSID)'
    assert not re.search(r"Workbook|Environ|CurDir", "\n".join(line for line in source.splitlines() if line[:1] != "'"))


def test_a_workbooks_folder_cannot_choose_what_is_imported(tmp_path):
    for name in ("xlregress", "xlwings", "numpy"):
        (tmp_path / f"{name}.py").write_text("open(__file__ + '.ran', 'w')")
    python, *flags = shlex.split(build.launch_command(sys.executable).replace("\\", "/"))[:3]
    command = [python, *flags, "-c", "import xlregress.hosts.excel.server"]
    subprocess.run(command, cwd=tmp_path, env={**os.environ, "PYTHONPATH": str(tmp_path)}, check=True)
    assert not list(tmp_path.glob("*.ran"))


@pytest.mark.parametrize(
    ("change", "finding"),
    [
        ({"python": "/gone/python"}, "has moved"),
        ({"xlwings": "0.1.0"}, "built for xlwings 0.1.0"),
        ({"xlwings": "0.1.0"}, "xlwings64-0.1.0.dll is missing"),
        ({"functions": "older"}, "functions have changed"),
    ],
)
def test_doctor(command, tmp_path, monkeypatch, change, finding):
    monkeypatch.setattr("xlregress.hosts.libreoffice.setup.examine", list)
    (tmp_path / "xlregress.xlam").write_bytes(build.addin(Build.current()._replace(**change)))
    status, out, _ = command("doctor", "--dir", tmp_path)
    assert status == 1 and finding in out and "xlregress install excel" in out
    assert command("uninstall", "excel", "--dir", tmp_path)[0] == 0 and not list(tmp_path.iterdir())


def test_a_mac_is_told_what_works_there(command, monkeypatch):
    monkeypatch.setattr(sys, "platform", "darwin")
    status, _, error = command("install", "excel")
    assert status == 1 and "On a Mac" in error and "install libreoffice" in error
