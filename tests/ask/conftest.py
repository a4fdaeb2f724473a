import pytest

from benchmarks import shop_history


@pytest.fixture
def shop(world):
    world.sessions += shop_history.play(world.root)
    return world
