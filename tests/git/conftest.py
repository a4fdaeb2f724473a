import pytest

from tests.support.world import git


@pytest.fixture
def worktree(world):
    """Makes a checkout beside the repository, on a new branch."""

    def add(branch):
        folder = world.root.with_name(f"checkout of {branch}")
        git(world.root, "worktree", "add", "-q", "-b", branch, folder)
        return folder

    return add
