"""Reasons that were only said, through hooks, commands and tools."""

import re
from datetime import UTC, datetime

from handoff_tui.graph import schema
from tests.support.graph import opened_store
from tests.support.tasks import commit
from tests.support.transcripts import Transcript
from tests.support.waiting import until
from tests.support.world import git
from tests.ui.driver import opened

CENTS = "Prices are stored as integer cents because floats lost a cent on partial refunds."
RETRY = (
    "Webhook retries must back off exponentially, otherwise the payment provider bans our address."
)
LOCK = "The stock row is locked before the order row, since the other order deadlocks at checkout."
THUMBS = "Thumbnails are made in a worker because resizing images blocked the upload request."
LOCALE = "Dates in invoices stay in ISO format because the accountants' importer rejects others."
SECRET = "ghp_" + "aB3dE6gH9jK2mN5pQ8sT1vW4yZ7cF0iL3oR6"


def stored(world):
    world.hub.call("await_index")
    rows = world.query("MATCH (:Request)-[:SAID]->(p:Passage) RETURN p.text, p.ref, p.source")
    return {text: (ref, source) for text, ref, source in rows}


def ref_of(world, words):
    return until(lambda: next((r for t, (r, _) in stored(world).items() if words in t), None))


def past_session(world):
    past = Transcript().prompt(f"Change the invoices. {LOCALE}")
    past.row(
        "assistant", message={"content": [{"type": "thinking", "thinking": "Private musing."}]}
    )
    past.say(THUMBS).write("images.py", f"# {LOCK}\nlock()\n")
    past.tool(
        "ExitPlanMode", {"plan": "# Plan\n\nKeep coupons in Redis so that they expire alone."}
    )
    past.tool("Bash", {"command": f"git commit -m 'Back off\n\n{RETRY} It uses {SECRET} now.'"})
    past.tool("Bash", {"command": "git commit -m 'Never made, as the hook refused'"}, failed=True)
    return past.say(CENTS).save(world.root.parent / "past")


def test_a_live_reason_is_told_once_to_others_then_retracted_or_decided(world):
    author, reader = world.session("backend"), world.session("frontend")
    author.prompt("Add the price column")
    author.write("stock.py", f"# {LOCK}\nlock()\n")
    author.shell(
        f"git add -A && git -c user.name=t -c user.email=t@example.com commit -m '{RETRY}'"
    )
    author.stop(CENTS)
    cents, retry, lock = (ref_of(world, text) for text in (CENTS, RETRY, LOCK))
    assert {source for _, source in stored(world).values()} == {"closing", "commit", "comment"}

    asking = "Store the prices as floats, it makes refunds simpler"
    assert CENTS not in author.prompt(asking)
    author.start("compact")  # its own words are gone now
    assert LOCK in author.prompt("Lock the order row before the stock row at checkout")
    assert reader.prompt("thanks, go on") == ""
    told = reader.prompt(asking)
    assert re.search(rf'{cents} \(said by backend, \d{{4}}-\d\d-\d\d\): "{CENTS}"', told)
    assert RETRY not in told
    assert CENTS not in reader.prompt(asking)
    assert RETRY in reader.use("search", query="webhook retries")
    assert RETRY not in reader.prompt("Retry the payment provider's webhooks at once, no back off")
    assert not [record for record in world.json("log") if record["kind"] == "passage"]

    world.run("retract", cents, "Decimals are used now")
    correction = reader.prompt("go on")
    assert f"CORRECTION: {cents}" in correction
    assert "Decimals are used now" in correction
    assert reader.prompt("go on") == ""
    newcomer = world.session("tester")
    assert CENTS not in newcomer.prompt(asking)

    decision = world.json("decide", "--from", lock)["record"]
    assert (decision["text"], decision["files"]) == (LOCK, ["stock.py"])
    assert newcomer.prompt("Lock the order row before the stock row at checkout").count(LOCK) == 1
    newcomer.use("record_decision", decision="Back off", reason="", topic="hooks", passage=retry)
    assert world.json("log", "--kind", "decision")[-1]["reason"] == RETRY
    assert "already retracted" in world.run("decide", "--from", cents, check=False).stderr
    assert "--reason" in world.run("decide", "Use tabs", check=False).stderr

    # A comment that is taken out, and the words beside a decision that was replaced, are not told.
    author.prompt("Work on the images")
    old = author.decide("Make thumbnails in a worker", "resizing blocks uploads")
    author.write("invoice.py", f"# {LOCALE}\nprint()\n")
    author.stop(THUMBS)
    ref_of(world, THUMBS)
    author.prompt("Work on the rest")
    author.decide("Let the CDN scale pictures", "it is cheaper", replaces=old)
    author.write("invoice.py", "print()\n")
    stored(world)
    last = world.session("last")
    assert THUMBS not in last.prompt("Resize the thumbnails during the image upload request")
    assert LOCALE not in last.prompt("Print invoice dates in local format for the accountants")


def test_imported_reasons_are_found_exported_and_forgotten(world, tmp_path):
    transcript = past_session(world)
    world.run("import", transcript)
    said = stored(world)
    sources = {source for _, source in said.values()}
    assert sources == {"prompt", "remark", "comment", "plan", "commit", "closing"}
    assert not re.search(f"musing|Never made|{SECRET}", " ".join(said))
    affected = "MATCH (p:Passage {text: $text})-[:AFFECTS]->(f) RETURN f.path"
    assert world.query(affected, text=THUMBS) == [["images.py"]]
    world.run("import", transcript)
    assert stored(world) == said

    assert RETRY in world.run("search", "why do webhooks back off").stdout
    assert world.json("search", "--kind", "passage", "refunds")[0]["text"] == CENTS
    assert RETRY not in world.run("search", "--since", "1d", "webhook retries").stdout
    reader = world.session("reader")
    assert reader.prompt("Translate the README into Japanese") == ""
    told = reader.prompt("Take the row locks in any order at checkout") + reader.read("images.py")
    assert told.count(LOCK) == 1

    world.run("retract", said[CENTS][0], "No longer so")
    (export := tmp_path / "export.jsonl").write_text(world.run("export").stdout)
    assert world.json("forget", "--text", "payment provider", "--yes")["counts"]["passage"] == 1
    world.run("forget", "--text", "lock()", "--yes")  # the edit takes its comment along
    world.run("import", transcript, export)
    assert not re.search("provider|deadlocks", world.run("export").stdout)
    assert RETRY not in world.run("search", "webhook retries").stdout
    files = (file for file in world.project.data.rglob("*") if file.is_file())
    assert not any(b"bans our address" in file.read_bytes() for file in files)

    world.run("forget", "--all", "--yes")
    assert stored(world) == {}
    world.run("import", "--revive", export)
    assert said.keys() <= stored(world).keys()
    other = world.session("other")
    assert "bans our address" in other.prompt("Retry the payment provider's webhooks at once")
    assert CENTS not in other.prompt("Store the prices as floats, it makes refunds simpler")


def test_a_later_contradiction_comes_first_and_a_decision_before_both(world):
    first = (
        "The session timeout is 30 minutes because shorter ones logged shoppers out at checkout."
    )
    then = "The session timeout is no longer 30 minutes: it is 5, because the auditors require it."
    past = Transcript().prompt("Look at it").say(first).prompt("Look again").say(then)
    world.run("import", past.save(world.root.parent / "past"))
    told = world.session("a").prompt("Make the session timeout one hour")
    assert then in told
    assert first not in told.partition(then)[0]
    world.run("decide", "The session timeout is 10 minutes", "--reason", "a compromise")
    session = world.session("b", start=False)
    told = session.prompt("Make the session timeout one hour")
    assert "10 minutes" in told
    assert "30 minutes" not in told.partition("10 minutes")[0]
    knowing = world.session("c")
    assert "10 minutes" in knowing.briefing
    assert "30 minutes" not in knowing.prompt("Make the session timeout one hour")


async def test_yes_is_no_reason(world):
    author, reader = world.session("backend"), world.session("frontend")
    author.prompt("Why are the refunds off by a cent?")
    author.stop(
        "1. Round each refund upwards.\n2. Store all the prices as integer cents.\n\nWhich?"
    )
    author.prompt("2")
    author.write("prices.py", "cents = 100\n")
    author.stop(CENTS)
    ref = ref_of(world, CENTS)
    (explained,) = world.json("why", "prices.py")["edits"]
    assert "integer cents" in explained["proposal"]
    assert not re.search("upwards|Which", explained["proposal"])
    assert explained["asked"]["text"] == "Why are the refunds off by a cent?"
    assert explained["passage"]["ref"] == ref
    answers = world.run("why", "prices.py").stdout, author.use("why", path="prices.py:1")
    for answer in (*answers, reader.read("prices.py")):
        assert "Store all the prices as integer cents" in answer
        assert answer.count(CENTS) == 1
    assert CENTS not in reader.prompt("Store the prices as floats, it makes refunds simpler")
    async with opened(world, frozen=False) as screen:
        for command in ("why prices.py", "search partial refunds"):
            await screen.command(command)
            await screen.shows(f"{ref} {CENTS}", "said by backend")
            assert screen.text.count(CENTS) == 1
            await screen.press("escape")


def test_off_they_are_not_made_and_older_history_gains_them_with_the_new_format(world):
    world.configure(passages=False)
    world.run("import", past_session(world))
    assert stored(world) == {}
    with opened_store(world) as store:
        store.set_meta(schema_version=1)
    world.configure(passages=True)
    for text in (CENTS, LOCK, LOCALE, RETRY, THUMBS):  # the last two are only in the transcript
        ref_of(world, text)
    assert world.query("MATCH (m:Meta) RETURN m.schema_version") == [[len(schema.MIGRATIONS)]]
    asking = "Store the prices as floats, it makes refunds simpler"
    off, on = world.session("off", HANDOFF_PASSAGES="0"), world.session("on")
    assert CENTS not in off.prompt(f"{asking}. Coupons must never stack, as that lost us money.")
    off.stop("Coupons are exclusive, because stacking them broke the margins.")
    assert CENTS in on.prompt(asking)
    on.write("cart.py", "limit = 50\n")
    on.stop("The cart has a limit, because otherwise the checkout fails.")
    assert "Coupons" not in " ".join(stored(world))
    assert "(said" not in off.read("cart.py")


def test_mid_turn_words_of_a_running_session_come_from_its_transcript(world, tmp_path):
    session = world.session("backend")
    session.prompt("Work on the images")
    session.write("images.py", "resize()\n")
    rows = Transcript(cwd=world.root, session=session.id, start=datetime.now(UTC))
    path = rows.prompt("Work on the images", session.turn).say(THUMBS).write("x.py").save(tmp_path)
    session.hook("Stop", last_assistant_message="Done.", transcript_path=str(path))
    assert ref_of(world, THUMBS)
    assert stored(world)[THUMBS][1] == "remark"


def test_show_takes_the_hash_that_search_prints(world):
    commit(world.root, f"Slow down\n\n{RETRY}", **{"hooks.py": "wait()\n"})
    (hit,) = world.json("search", "why do webhooks back off")
    assert git(world.root, "rev-parse", "HEAD").startswith(hit["ref"])
    assert RETRY in world.run("show", hit["ref"]).stdout
    assert RETRY in world.hub.call("record_in_full", ref=hit["ref"])["record"]["text"]
    assert "There is no record" in world.run("show", "0123abc", check=False).stderr


def test_an_old_reason_is_told_just_after_a_large_import(world):
    past = Transcript().prompt("Handle failing webhooks").say(RETRY)
    for number in range(600):
        past.prompt(f"Change page {number}")
        past.say(f"Page {number} has {number + 2} columns because shelf {number * 7} is so wide.")
    past.save(world.root.parent / "past")
    reader = world.session("web")

    world.run("import", world.root.parent / "past")

    assert RETRY in reader.prompt("Make the webhook retries immediate for the payment provider")
