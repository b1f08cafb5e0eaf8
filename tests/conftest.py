from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context

import pytest

from tests.support import xlwings_bridge
from xlregress.cli import main


@pytest.fixture(scope="session")
def xlwings_process():
    """Runs a function in a process that has xlwings' Windows code loaded."""
    with ProcessPoolExecutor(1, get_context("spawn"), xlwings_bridge.start) as pool:
        yield lambda function, *args: pool.submit(function, *args).result(60)


@pytest.fixture
def command(capsys):
    """Runs the command line; gives its status, output and error output."""

    def run(*args):
        try:
            status = main([str(arg) for arg in args])
        except SystemExit as stop:
            status = stop.code
        return status, *capsys.readouterr()

    return run
