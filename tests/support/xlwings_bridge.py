"""xlwings' real Windows UDF code, run on any system behind stand-ins for pywin32.

The stand-ins cannot be undone, so these functions run in a process of their own.
"""

import atexit
import ctypes
import datetime
import importlib
import io
import sys
from types import SimpleNamespace
from unittest import mock

WIN32 = """pythoncom pywintypes win32api win32con win32event win32gui win32process win32timezone win32com
win32com.client win32com.server win32com.server.dispatcher win32com.server.policy win32com.server.util"""


class ComObject:
    """What pywin32 wraps Excel's objects in."""


class ExcelRange(ComObject):
    CLSID = "{00020846-0000-0000-C000-000000000046}"

    def __init__(self, value):
        self.Value = value
        self.Row = self.Column = 1
        rows = value if isinstance(value, tuple) else [[value]]
        self.Rows, self.Columns = SimpleNamespace(Count=len(rows)), SimpleNamespace(Count=len(rows[0]))

    @property
    def Worksheet(self):
        return mock.MagicMock()


def start():
    import xlwings

    for name in WIN32.split():
        sys.modules[name] = mock.MagicMock(name=name)
        parent, _, child = name.rpartition(".")
        if parent:
            setattr(sys.modules[parent], child, sys.modules[name])
    sys.modules["pywintypes"].TimeType = datetime.datetime
    sys.modules["pywintypes"].com_error = type("com_error", (Exception,), {})
    sys.modules["pythoncom"].TypeIIDs.__getitem__.return_value = type("PyIDispatch", (), {})
    sys.modules["win32com.server.util"].unwrap.side_effect = ValueError
    sys.modules["pythoncom"].__file__ = "pythoncom.dll"
    client = sys.modules["win32com.client"]
    client.CDispatch = client.DispatchBaseClass = ComObject
    with mock.patch.multiple(ctypes, create=True, oledll=mock.DEFAULT, windll=mock.DEFAULT, PyDLL=mock.DEFAULT):
        windows = importlib.import_module("xlwings._xlwindows")
        udfs = importlib.import_module("xlwings.udfs")
        importlib.import_module("xlwings.com_server")
    atexit.unregister(windows.cleanup)
    windows.is_range_instance = lambda value: isinstance(value, ExcelRange)
    xlwings.engines.add(xlwings.main.Engine(impl=windows.engine))
    xlwings.engines.active = xlwings.engines["excel"]
    xlwings.func, xlwings.arg, xlwings.ret = udfs.xlfunc, udfs.xlarg, udfs.xlret


def call(module, name, args, from_cell=False):
    """What VBA's XLPy.CallUDF does."""
    from xlwings.com_server import XLPython

    return XLPython().CallUDF(module, name, args, None, ExcelRange(None) if from_cell else None)


def wrappers(module):
    """The VBA that "Import Functions" would write, and the help that it would register."""
    from xlwings.udfs import generate_vba_wrapper

    loaded, text = importlib.import_module(module), io.StringIO()
    generate_vba_wrapper(module, loaded, text, SimpleNamespace(Name="Book1.xlsm"))
    declared = [getattr(loaded, name).__xlfunc__ for name in loaded.__all__]
    return text.getvalue(), {f["name"]: [f["ret"]["doc"], *(arg["doc"] for arg in f["args"])] for f in declared}
