"""Short ways to commit, and to read the answers of `why`."""

from tests.support.world import git


def commit(folder, *paragraphs):
    git(folder, "add", "-A")
    git(folder, "commit", "-q", *(part for text in paragraphs for part in ("-m", text)))
    return git(folder, "rev-parse", "HEAD").strip()


def why(world, what, folder=None):
    return world.hub.call("why", path=what, cwd=str(folder or world.root))


def requests(world, what, folder=None):
    return [each["request"]["text"] for each in why(world, what, folder)["edits"]]


def caught_up(world):
    """A hook waits only a moment for git, which on a loaded machine is not enough."""
    why(world, "README.md")
