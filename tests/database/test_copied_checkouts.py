"""A checkout that is copied, moved or deleted never shares a store, and never loses one unsaid."""

import shutil
import subprocess

import pytest

from tests.support.world import BIN, World


def texts(world, folder):
    done = world.run("log", cwd=folder)
    world.run("stop", cwd=folder)
    return done.stdout + done.stderr


@pytest.mark.parametrize("has_link", [True, False], ids=["one disk", "state on another disk"])
def test_a_copy_cannot_touch_the_history_of_an_original_that_has_moved(world, tmp_path, has_link):
    world.run("send", "api", "precious")
    world.run("stop")
    if not has_link:
        shutil.rmtree(world.project.data.parents[1] / "markers")
    first, second = (shutil.copytree(world.root, tmp_path / name) for name in ("first", "second"))
    moved = world.root.rename(tmp_path / "store")

    assert world.json("forget", "--all", "--yes", cwd=first)["removed"] == 0
    world.run("stop", cwd=first)
    assert "precious" in texts(world, moved)
    assert "precious" not in texts(world, second.rename(world.root))


@pytest.mark.parametrize("is_used", [False, True])
def test_a_deleted_originals_history_goes_to_an_unused_copy_and_is_offered_to_a_used_one(
    world, tmp_path, is_used
):
    world.run("send", "api", "precious")
    world.run("stop")
    copy = World(shutil.copytree(world.root, tmp_path / "copy"))
    assert copy.json("log") == []
    if is_used:
        assert not copy.run("send", "api", "its own").stderr
    shutil.rmtree(world.root)

    if is_used:
        remedy = copy.run("log").stderr.splitlines()[1]
        subprocess.run(["sh", "-c", f'PATH="$0:$PATH"; {remedy}', BIN], cwd=copy.root, check=True)
        assert not copy.run("log").stderr
    said = texts(world, copy.root)
    assert ("precious" in said, "its own" in said) == (True, is_used)
