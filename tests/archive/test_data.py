"""`forget`, retention, `size`, and `export` with `import`."""

import json
import os
from pathlib import Path

import pytest

from handoff_tui.events import now
from handoff_tui.graph import writes
from handoff_tui.records import Decision, Need, Request
from handoff_tui.tasks import lineup
from tests.support.graph import opened_store, play_history
from tests.support.transcripts import Transcript
from tests.support.waiting import until
from tests.support.world import World, make_repository

SECRET = "Zanzibar-Quokka"
EXPORT = Path(__file__).parents[1] / "releases" / "e355ec0" / "export.jsonl"


def content(world):
    """The export without its header, in an order that does not depend on internal ids."""
    world.hub.call("await_index")
    lines = map(json.loads, world.run("export").stdout.splitlines()[1:-1])
    return sorted(json.dumps(line, sort_keys=True) for line in lines)


def is_stored(world, text):
    """Snapshots are compressed, so the graph is searched as well as the files."""
    everything = str(world.query("MATCH (n) RETURN properties(n)"))
    everything += str(world.query("MATCH ()-[e]->() RETURN properties(e)"))
    files = [path.read_bytes() for path in world.project.data.rglob("*") if path.is_file()]
    return any(text.lower().encode() in data.lower() for data in (everything.encode(), *files))


@pytest.fixture
def second(tmp_path):
    second = World(make_repository(tmp_path / "second"))
    yield second
    second.close()


def test_a_secret_is_forgotten_everywhere_and_no_import_brings_it_back(world, tmp_path):
    frontend, backend = world.session("frontend"), world.session("backend")
    frontend.prompt("An innocent request")
    old = frontend.decide("Open the vault by hand", "no script yet", "vault")
    frontend.prompt(prompt := f"{'Some words. ' * 16}{SECRET}\n opens it")  # quotes cut it short
    frontend.write(f"notes/{SECRET}.md", "a\n")
    frontend.write("vault.py", "a\n")
    frontend.decide("Script the vault", f"{SECRET} is awkward to type", SECRET, replaces=old)
    frontend.call("need", role="backend", text=f"Rotate {SECRET}")
    backend.wake()
    backend.read("vault.py")
    backend.write("vault.py", "b\n")
    backend.call("resolve", ref="n1", how="Done")
    world.hub.call("await_index")
    (backup := tmp_path / "backup.jsonl").write_text(world.run("export").stdout)
    row = {"type": "user", "sessionId": frontend.id, "promptId": frontend.turn, "uuid": "u"}
    row |= {"timestamp": "2026-01-01T00:00:00Z", "message": {"role": "user", "content": prompt}}
    (transcript := tmp_path / "session.jsonl").write_text(json.dumps(row) + "\n")
    past = Transcript().prompt("Look around").row("custom-title", customTitle=SECRET)
    past = past.tool("Read", {"file_path": f"{past.cwd}/{SECRET}.txt"}).save(tmp_path)
    world.run("import", past)

    as_shown = world.hub.call("plan_forgetting", text=f"{SECRET} opens it")
    assert as_shown["counts"]["request"] == 1
    asked = world.run("forget", "--text", SECRET.lower(), check=False)
    assert "2 requests, 1 edit, 1 decision, 1 need" in asked.stdout
    assert "--yes" in asked.stderr
    assert is_stored(world, SECRET)
    world.run("forget", "--text", SECRET.lower(), "--yes")
    assert not is_stored(world, "zanzi")
    assert "forgotten" in world.run("import", backup, transcript, past).stderr
    assert not is_stored(world, "zanzi")
    assert world.json("search", "innocent")[0]["text"] == "An innocent request"
    assert (
        "zanzi" not in (backend.prompt("What about the vault?") + frontend.prompt("And?")).lower()
    )
    world.run("import", backup, "--revive")
    assert is_stored(world, SECRET)


def test_forgetting_by_role_by_date_and_everything(world):
    play_history(world)
    ref = world.sessions[1].decide("Use SOAP", "habit")
    world.sessions[0].call("retract", ref=ref, why=SECRET)
    assert SECRET in world.sessions[1].prompt("Anything new?")
    for session in world.sessions:
        session.hook("SessionEnd", reason="other")
    world.run("send", "backend", "the newest")
    for vague in ([], ["--text", ""], ["--all", "--role", "backend"]):
        assert "Say what to forget" in world.run("forget", *vague, "--yes", check=False).stderr

    world.run("forget", "--role", "Frontend", "--yes")
    assert {record["role"] for record in world.json("log")} == {"backend", "you"}
    assert not is_stored(world, SECRET)
    world.run("forget", "--before", world.json("log")[-1]["at"], "--yes")
    assert [record["text"] for record in world.json("log")] == ["the newest"]
    world.run("forget", "--all", "--yes")
    assert world.query("MATCH (n) RETURN DISTINCT labels(n)[0] AS l ORDER BY l") == [
        ["Forgotten"],
        ["Meta"],
    ]
    world.run("send", "backend", "a fresh start")
    assert "a fresh start" in world.session("backend").prompt("Hello")


def test_retention_frees_disk_and_spares_what_stands(world):
    old = {"at": now() - 40 * 86_400_000, "author": "somebody"}
    with opened_store(world) as store:
        big = [Request(id=f"r{n}", text=os.urandom(15_000).hex(), **old) for n in range(40)]
        kept = [
            Decision(id="d", subkind="decision", text="stands", **old),
            Need(id="n", status="open", text="open", imported=True, **old),
            Request(id="new", text="recent", at=now(), author="somebody"),
        ]
        writes.add(store, big + kept)
    before = world.json("size")
    world.configure(retention_days=30)

    until(lambda: world.hub.call("size")["bytes"] < before["bytes"] / 4)
    assert before["counts"]["request"] == 41
    assert [record["text"] for record in world.json("log")][:3] == ["stands", "open", "recent"]


def test_an_export_restores_whole_once_and_merges_into_a_used_project(world, second, tmp_path):
    play_history(world)
    original = content(world)
    (backup := tmp_path / "backup.jsonl").write_text(world.run("export").stdout)
    second.run("import", backup)
    assert "nothing new" in second.run("import", backup).stdout

    assert content(second) == original
    assert second.json("search", "streaming")[0]["text"] == "Use gRPC"
    assert "Waiting in the queue" in second.session("deploy").prompt("Hello")

    second.run("forget", "--all", "--yes")
    second.run("decide", "A local one", "--reason", "it was here first")
    second.run("import", backup, "--revive")
    refs = [record["ref"] for record in second.json("log")]
    assert len(set(refs)) == len(refs) == len(world.json("log")) + 1


def test_a_damaged_or_newer_export_is_refused_whole(world, tmp_path):
    lines = EXPORT.read_text().splitlines()
    hostile = json.dumps(
        {"edge": "X]->() DELETE a //", "from": ["Role", "a"], "to": ["Role", "b"], "properties": {}}
    )
    for complaint, damaged in {
        "cut short": lines[:-3],
        "line 3 is not a JSON object": [*lines[:2], lines[2][:30], *lines[3:]],
        "line 2 is neither": [lines[0], hostile, *lines[1:]],
        "line 2 is neither a whole node": [
            lines[0],
            lines[1].replace(": {", ': {"a": NaN, ', 1),
            *lines[2:],
        ],
        "neither a whole node nor": [
            line.replace('"files": [', '"files": 5, "x": [') for line in lines
        ],
        "with plain values": [line.replace('"files": [', '"files": [5, ') for line in lines],
        "is empty": [],
        "from a newer handoff": ['{"handoff_export": 99}', *lines[1:]],
    }.items():
        (tmp_path / "export.jsonl").write_text("\n".join(damaged))
        assert complaint in world.run("import", tmp_path / "export.jsonl", check=False).stderr
    assert world.json("log") == []


def test_forgetting_a_role_takes_its_name_from_every_file(world):
    gone, other = world.session("acme-merger"), world.session("qa")
    gone.prompt("Draft it")
    gone.write("plan.py", "x = 1\n")
    other.prompt("Check it")
    other.write("plan.py", "x = 2\n")
    need = other.call("need", role="acme-merger", text="Send the draft")["record"]["ref"]
    gone.call("resolve", ref=need, how="Sent")
    assert "keeps its name" in world.run("forget", "--role", "acme-merger", "--yes").stdout
    gone.hook("SessionEnd", reason="other")
    seats = [lineup.Seat(role, "claude", str(world.root)) for role in ("acme-merger", "qa")]
    lineup.save(world.project, seats)
    world.run("forget", "--role", "acme-merger", "--yes")

    assert lineup.load(world.project) == seats[1:]
    assert "acme-merger" not in world.run("export").stdout
    files = [file for file in world.project.data.rglob("*") if file.is_file()]
    assert [file for file in files if b"acme-merger" in file.read_bytes()] == []
    assert world.json("show", need)["record"]["text"] == "Send the draft"


def test_several_lines_on_stdin_are_one_text_and_match_a_written_file(world):
    session = world.session("api")
    session.prompt("Write the settings")
    session.decide("Reply with {}", "Clients expect an object")
    lines = ["{", '  "password": "hunter2-Xy7!",', f'  "vault": "{SECRET} north gate"', "}"]
    session.write("secret.json", content := "\n".join(lines) + "\n")
    session.write("a.py", "one = 1\nold = 2\n")
    session.write("a.py", "one = 1\nnew = 2\n")

    def removed(text):
        return world.json("forget", "--text", "-", "--yes", stdin=text)["counts"]

    assert removed('{\n  "password": "another-Zq9!"\n}')["edit"] == 0
    assert (counts := removed(content))["edit"] == sum(counts.values()) == 1
    assert not is_stored(world, SECRET)
    assert removed("one = 1\r\nnew = 2\r\n")["edit"] == 1


def test_a_notice_travels_as_its_text_alone(world, second, tmp_path):
    web, api = world.session("web"), world.session("api")
    web.decide("Sessions use cookies", "works without scripts", "auth")
    api.decide("Sessions use bearer tokens", "the app has no cookies", "auth")
    lines = [*map(json.loads, world.run("export").stdout.splitlines())]
    notices = [line["properties"] for line in lines if line.get("node") == "Message"]
    assert len(notices) == 2 and not any("facts" in notice for notice in notices)
    for notice in notices:
        notice["facts"] = ["RENAMED", f"name={SECRET}"]
    (backup := tmp_path / "backup.jsonl").write_text("\n".join(map(json.dumps, lines)))

    second.run("import", backup)

    assert "You and api both hold a decision" in second.session("web").prompt("Go on")
    assert not is_stored(second, SECRET)


def restore_with_passwords(world, second, tmp_path):
    """The backup is made with a harmless word in the place of the one that gives a secret away."""
    world.hub.call("await_index")
    backup = world.run("export").stdout.replace("postcode", "password")
    (tmp_path / "backup.jsonl").write_text(backup)
    second.run("import", tmp_path / "backup.jsonl")
    second.hub.call("await_index")


def test_a_secret_that_an_older_redactor_missed_is_not_restored(world, second, tmp_path):
    web, said = world.session("web"), f"The postcode is `{SECRET}`, and `load_cart` uses it"
    web.prompt(said)
    web.decide(said, said, f"postcode={SECRET}")
    names = "MATCH (:Request)-[:MENTIONS]->(e:Entity) RETURN e.name ORDER BY e.name"

    restore_with_passwords(world, second, tmp_path)

    assert world.query(names) == [[SECRET], ["load_cart"]]
    assert not is_stored(second, "Quokka")
    assert second.query(names) == [["load_cart"]]


def test_a_role_that_was_named_after_a_secret_is_restored_under_another_name(
    world, second, tmp_path
):
    namesakes = [world.session(f"postcode={SECRET}") for _ in range(2)]
    for number, session in enumerate(namesakes):
        session.prompt(f"Build part {number}")
        session.decide(f"Use database {number}", "It is the fastest", "storage")
    world.session("web").prompt("Build the rest")

    for _ in range(2):
        restore_with_passwords(world, second, tmp_path)

    assert not is_stored(second, "Quokka")
    first, other, web = (each["role"] for each in second.json("log", "--kind", "request"))
    assert first != other and web == "web"
    assert second.query("MATCH (r:Role)-[:RAN]->() RETURN count(DISTINCT r)") == [[3]]


def test_a_restored_passage_loses_its_secret_and_stays_one_passage(world, second, tmp_path):
    web, why = world.session("web"), "because the vendor refuses to rotate it for us"
    web.prompt(f"The postcode is `blue  fox eats figs`, {why}")
    web.write("db.py", f"# Our postcode is `{SECRET}`, {why}\nconnect()\n")
    web.prompt(f"That postcode is `tiger`, and we stay on tiger 14, {why}")
    web.prompt("The postcode is `Marmot-Fjord77`")
    web.stop(f"I kept Marmot-Fjord77 and DB_Marmot-Fjord77 in the vault, {why}")
    world.hub.call("await_index")
    for (ref,) in world.query("MATCH (p:Passage) WHERE p.source = 'prompt' RETURN p.ref"):
        world.run("retract", ref, "No longer true")

    restore_with_passwords(world, second, tmp_path)

    assert not any(is_stored(second, each) for each in ("Quokka", "Fjord", "eats figs"))
    passages = second.query("MATCH (p:Passage) RETURN p.valid_to IS NULL, p.text ORDER BY p.text")
    assert [is_standing for is_standing, _ in passages] == [True, True, False, False]
    assert "is [redacted], and we stay on tiger 14" in passages[2][1]
