"""A team shares with the right people, and loses nothing unasked."""

import re
import shutil
from pathlib import Path

from handoff_tui.team.scrubbing import Scrubber
from tests.support.falkordb import Server
from tests.support.waiting import until
from tests.support.world import World, git
from tests.team.steps import decide, exchange, join

MANUAL = (Path(__file__).parents[2] / "docs" / "teams.md").read_text()


def texts(world):
    return [record["text"] for record in world.json("log", "--kind", "decision")]


def documented_rights():
    return re.search(r"^user ana on >\S+ (.*)", MANUAL, re.MULTILINE)[1].split()


def test_projects_from_one_starter_get_two_teams_and_a_fork_finds_its_own(clone, server):
    teams = []
    for name, origin, upstream in (
        ("shop", "git@example.com:acme/shop.git", "https://example.com/kit/starter"),
        ("blog", "git@example.com:acme/blog.git", "https://example.com/kit/starter"),
        ("same", "https://example.com/Acme/shop/", ""),
        ("fork", "https://example.com/two/blog", "ssh://git@alias/acme/blog"),
    ):
        git((machine := clone(name)).root, "remote", "set-url", "origin", origin)
        git(machine.root, "remote", "add", "upstream", upstream) if upstream else None
        teams.append(join(machine, server.url, name)["team"])
        machine.close()
    assert teams[0] == teams[2] != teams[1] == teams[3]
    assert not server.holds("acme")


def test_the_documented_aclfile_keeps_strangers_out_and_lets_forget_reach_the_stream(
    world, server, tmp_path
):
    users = "\n".join(re.findall("^user .*", MANUAL, re.MULTILINE))
    server.command("ACL", "SETUSER", "default", "nopass")
    server.command("ACL", "SETUSER", "one", "on", ">own-pw", *documented_rights())
    url = f"redis://one:own-pw@127.0.0.1:{server.port}"
    refused = world.run("team", "join", url, "--as", "one", "--yes", check=False)
    assert "also answers with no password" in refused.stderr

    (aclfile := tmp_path / "users.acl").write_text(users)
    safe = Server(tmp_path / "safe", "--aclfile", aclfile)
    safe.url = f"redis://admin:ADMIN_PASSWORD@127.0.0.1:{safe.port}"
    safe.start()
    try:
        team = join(world, f"redis://ana:ANAS_PASSWORD@127.0.0.1:{safe.port}", "ana")["team"]

        def stream():
            return str(safe.command("XRANGE", f"telemetry{{handoff_team_{team}}}", "-", "+"))

        decide(world, "Use SECRET-WORD")
        exchange(world)
        until(lambda: "SECRET-WORD" in stream())
        assert "XTRIM" not in world.run("forget", "--text", "SECRET-WORD", "--yes").stdout
        assert "SECRET-WORD" not in stream()
        safe.command("ACL", "SETUSER", "ana", "-xtrim", "-xrevrange")
        decide(world, "Another")
        assert "XTRIM telemetry" in world.run("forget", "--text", "Another", "--yes").stdout
    finally:
        safe.stop()


def test_with_no_pubsub_all_arrives_and_mail_stays_between_its_two_people(world, clone, server):
    rights = [right for right in documented_rights() if right not in ("+publish", "+subscribe")]
    server.command("ACL", "SETUSER", "polls", "on", ">own-pw", *rights)
    second, third = clone("second"), clone("third")
    for machine, person in ((world, "one"), (second, "two"), (third, "three")):
        join(machine, f"redis://polls:own-pw@127.0.0.1:{server.port}", person, "all")
    exchange(world)
    session = second.session("api")
    until(lambda: "two/api" in world.roles())
    world.run("send", "two", "PRIVATE lunch")
    world.run("send", "two/api", "PRIVATE rounding")
    until(lambda: second.query("MATCH (m:Message) WHERE m.text CONTAINS 'rounding' RETURN m"))
    exchange(second)
    assert "PRIVATE rounding" in session.wake()
    decide(second, "For everyone")
    until(lambda: texts(third) == ["For everyone"])
    exchange(second, third)
    assert "PRIVATE" not in third.run("export").stdout


def test_forgetting_names_and_tells_teammates_and_what_is_revived_stays(
    world, clone, server, tmp_path
):
    other = clone("second")
    join(world, server.url, "one")
    join(other, server.url, "two")
    decide(world, "Mine: zeppelin", files=["README.md"])
    theirs = decide(other, "Theirs: zeppelin")
    exchange(other, world)
    (backup := tmp_path / "backup.jsonl").write_text(world.run("export").stdout)

    assert "1 record of two's" in world.run("forget", "--text", "zeppelin", check=False).stderr
    world.run("forget", "--text", "zeppelin", "--yes")
    exchange(other)
    told = other.run("inbox").stdout
    assert ("one ran `handoff forget`" in told, theirs in told, texts(other)) == (True, True, [])

    for _ in range(2):
        world.run("import", backup, "--revive")
    exchange(world, other)
    server.stop()
    shutil.rmtree(server.folder)
    server.folder.mkdir()
    server.start()
    exchange(other, world)
    assert sorted(texts(world)) == ["Mine: zeppelin", "Theirs: zeppelin"]
    assert texts(other) == ["Mine: zeppelin"]
    assert "zeppelin" in world.run("why", "README.md").stdout

    world.run("team", "leave")
    assert "which keeps what" in world.run("forget", "--text", "Mine", "--yes").stdout


def test_a_copy_of_the_state_folder_is_another_machine(world, server, tmp_path, monkeypatch):
    join(world, server.url, "one")
    decide(world, "Before the copy")
    exchange(world)
    world.run("stop")
    home = world.project.data.parents[1]
    shutil.copytree(home, tmp_path / "home 2", ignore=shutil.ignore_patterns("*.sock"))
    marker = shutil.copytree(world.root, tmp_path / "shop 2") / ".git" / "handoff-project"
    marker.write_text(f"{world.project.id}\n{marker}")  # as if the path were the same there
    first = decide(world, "Here")
    monkeypatch.setenv("HANDOFF_HOME", str(tmp_path / "home 2"))
    copy = World(tmp_path / "shop 2")
    try:
        second = decide(copy, "There")
        exchange(copy, world)
        copy.run("retract", second, "wrong")
        exchange(copy, world)
        closed = "MATCH (d:Decision) WHERE d.valid_to > 0 RETURN d.text"
        assert (first != second, world.query(closed)) == (True, [["There"]])
        assert sorted(texts(copy)) == ["Before the copy", "Here", "There"]
    finally:
        copy.close()


def test_only_the_persons_own_folders_are_rewritten(world, monkeypatch):
    monkeypatch.setenv("HOME", "/home/me")
    routes = "GET /Users/me and /home/feed/latest, POST /home/me/photo"
    assert Scrubber(world.project)(f"{routes} or /home/me/.netrc") == f"{routes} or ~/.netrc"


def test_a_server_that_is_out_of_memory_says_so_and_recovers(world, server):
    world.configure(db_url=server.url)
    decide(world, "Before")
    server.command("CONFIG", "SET", "maxmemory", "1")
    assert "is out of memory" in world.run("send", "api", "During", check=False).stderr
    server.command("CONFIG", "SET", "maxmemory", "0")
    world.run("send", "api", "After")
    assert not world.json("status")["recording_stopped"]
    world.close()
