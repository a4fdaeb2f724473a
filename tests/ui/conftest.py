import time

import pytest

from tests.ui import shop as shop_history


@pytest.fixture(autouse=True)
def utc(monkeypatch):
    monkeypatch.setenv("TZ", "UTC")
    monkeypatch.setattr("locale.getencoding", lambda: "UTF-8")
    time.tzset()
    yield
    monkeypatch.undo()
    time.tzset()


@pytest.fixture
def shop(world):
    """A world with the fixed history of `shop.py`."""
    with shop_history.history(world) as history:
        shop_history.fill(history)
    return world
