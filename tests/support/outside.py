"""Test files that the project may not redistribute. Tests that read them skip when they are absent."""

from pathlib import Path

import pytest

ROOT = Path(__file__).parent.parent.parent


def outside(name):
    path = ROOT.parent / "shared" / name
    if not path.exists():
        pytest.skip(f"{name} is not available")
    return path
