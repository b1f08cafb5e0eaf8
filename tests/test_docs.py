from docs.build_reference import reference
from tests.support.outside import ROOT


def test_the_reference_is_current():
    assert (ROOT / "docs/functions.md").read_text(encoding="utf-8") == reference()
