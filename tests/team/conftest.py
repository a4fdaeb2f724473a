import pytest

from tests.support.falkordb import Server
from tests.support.world import World, git


@pytest.fixture
def server(tmp_path):
    server = Server(tmp_path / "server")
    server.start()
    yield server
    server.stop()


@pytest.fixture
def clone(world, tmp_path):
    made = []

    def make(name):
        git(tmp_path, "clone", "-q", world.root, name)
        made.append(World(tmp_path / name))
        return made[-1]

    yield make
    for each in made:
        each.close()
