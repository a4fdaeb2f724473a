"""Files of the database that are missing, empty or garbled, with a backup and without."""

import shutil

from handoff_tui.database import backup, repair
from handoff_tui.hub import control
from tests.support.waiting import until

DAMAGE = {
    "removed": lambda file: file.unlink(),
    "emptied": lambda file: file.write_bytes(b""),
    "cut": lambda file: file.write_bytes(file.read_bytes()[: file.stat().st_size // 2]),
    "garbled": lambda file: file.write_bytes(b"????" + file.read_bytes()[4:]),
}


def texts(world):
    return [record["text"] for record in world.hub.call("log")]


def live(world, pattern):
    return next((world.project.data / "database" / "appendonlydir").glob(pattern))


def fill(world):
    world.hub.call("send", role="api", text="in the snapshot")
    world.hub.call("forget", through=0, text="nothing")  # which writes a snapshot
    world.hub.call("send", role="api", text="in the log")
    control.stop(world.project)
    return ["in the snapshot", "in the log"]


def copies(world):
    return list(world.project.data.glob(repair.COPIES))


def test_any_one_file_or_all_of_them_can_go_and_nothing_is_lost(world):
    expected, reports = fill(world), 0
    faults = [(name, how) for name in ("*.rdb", "*.aof", "*.manifest") for how in DAMAGE]
    for name, how in faults:
        DAMAGE[how](live(world, name))
        assert texts(world) == expected, (name, how)
        assert reports < (reports := len(world.hub.call("status")["repairs"])), (name, how)
        control.stop(world.project)
    shutil.rmtree(world.project.data / "database")
    assert texts(world) == expected

    (log := live(world, "*.aof")).unlink()  # under the running server
    world.hub.call("send", role="api", text="afterwards")
    until(lambda: log.name not in live(world, "*.manifest").read_text())
    control.stop(world.project)
    assert texts(world) == [*expected, "afterwards"]


def test_with_no_backup_the_loss_is_told_and_what_was_there_is_kept(world):
    expected = fill(world)
    for name, left, said in (
        ("*.manifest", expected, "no record was lost"),
        ("*.aof", expected[:1], "a file that is gone"),
        ("*.rdb", [], "every record was lost"),
    ):
        shutil.rmtree(world.project.data / backup.FOLDER)
        live(world, name).unlink() if name == "*.aof" else live(world, name).write_bytes(b"")
        assert texts(world) == left
        assert said in " ".join(world.hub.call("status")["repairs"])
        world.hub.call("send", role="api", text="a zeppelin") if name == "*.aof" else None
        control.stop(world.project)

    assert len(copies(world)) == 3
    world.run("send", "api", "after the repairs")
    for text in ("matches nothing", "after the repairs"):
        assert "was kept" in world.run("forget", "--text", text, "--yes").stdout
    assert len(copies(world)) == 3
    assert "was deleted" in world.run("forget", "--text", "Zeppelin", "--yes").stdout
    assert len(copies(world)) == 2
