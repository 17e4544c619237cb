from scripts.generate import SURFACE
from scripts.surface import surface


def test_nothing_that_was_offered_is_gone():
    assert set(SURFACE.read_text(encoding="utf-8").splitlines()) - surface() == set()
