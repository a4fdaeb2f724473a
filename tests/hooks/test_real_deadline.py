"""Sessions at the deadline that users have. Most other tests let a hook wait for 30 seconds."""

from datetime import UTC, datetime

import pytest

from handoff_hooks import prompt_route
from tests.support.transcripts import Transcript
from tests.support.waiting import until


@pytest.fixture(autouse=True)
def users_deadline(private_home, monkeypatch):
    monkeypatch.delenv("HANDOFF_HOOK_SECONDS")


def test_prompts_move_to_the_server_and_each_piece_of_news_comes_once(world):
    """On a busy machine a hook may give up, and then the news comes with a later prompt."""
    api, web = world.session("api"), world.session("web")
    until(lambda: web.prompt("Look around") or prompt_route.is_served(web.process.pid))
    ref = api.decide("Prices are integer cents", "floats lost a cent", "prices")
    api.use("send_message", role="web", text="Mind the rounding")
    told = []

    def hears(words):
        told.append(web.prompt("Show the prices in cents"))
        return words in "".join(told)

    until(lambda: hears("floats lost a cent") and hears("Mind the rounding"))
    api.use("retract_decision", ref=ref, reason="yen have no cents")
    until(lambda: hears("yen have no cents"))
    assert prompt_route.is_served(web.process.pid)
    assert "".join(told).count("Mind the rounding") == 1


def test_work_is_recorded_once_though_the_hub_has_to_start_under_it(world, tmp_path):
    session = world.session("api")
    story = Transcript(world.root, session.id, datetime.now(UTC))
    known = {"transcript_path": str(story.save(tmp_path))}
    world.run("stop")
    for text in (texts := ["First", "Second", "Third"]):
        story.prompt(text).say("Done.").save(tmp_path)
        session.turn = story.turn
        session.hook("UserPromptSubmit", prompt=text, **known)
        session.hook("Stop", last_assistant_message="Done.", **known)
    until(lambda: sorted(r["text"] for r in world.json("log", "--kind", "request")) == texts)


def test_a_typo_in_the_settings_stops_nothing_and_the_person_is_told(world):
    world.configure(hold_edit=False, theme="Light")
    done = world.run("conventions", "add", "Test first")
    session = world.session("api")
    assert "Test first" in session.briefing
    for said in (
        done.stderr,
        session.reply["systemMessage"],
        world.run("doctor", check=False).stdout,
    ):
        assert "Did you mean `hold_edits`?" in said
