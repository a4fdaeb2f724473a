"""The coordinator's five rules, and that a restart repeats none of its notices."""

import pytest

from handoff_tui.events import now
from handoff_tui.graph import learned
from handoff_tui.mail import coordinator
from handoff_tui.mail.mailbox import Mailbox
from handoff_tui.settings import Settings
from handoff_tui.tasks import digest
from tests.support.graph import opened_store
from tests.support.waiting import until
from tests.support.world import git

NOTICES = (
    "MATCH (:Role {name: 'coordinator'})-[:AUTHORED]->(m)-[:TO]->(r) "
    "RETURN r.name, m.kind ORDER BY r.name"
)
MINUTE = 60_000


def test_an_old_need_wakes_its_owner_once(world):
    world.configure(need_minutes=0.01)
    backend = world.session("backend")
    backend.prompt("Work")
    world.run("need", "backend", "An index")
    backend.read("README.md")
    until(lambda: world.query(NOTICES))
    backend.stop()

    assert backend.wait().wait(20) == 2
    assert "n1 from the person has been open" in backend.wake()


def test_reminders_follow_the_clock_and_never_repeat(world, monkeypatch):
    world.session("backend")
    world.run("need", "backend", "An index")
    world.session("backend-2")
    start, sent = now(), []
    with opened_store(world) as store:
        learned.mark_delivered(store, [need.id for need in learned.queued_mail(store)])
        for minutes in (29, 31, 32, 200, 272, 273, 500, 515):
            at = start + minutes * MINUTE
            monkeypatch.setattr("handoff_tui.mail.mailbox.now", lambda at=at: at)
            coordinator.remind_of_needs(Mailbox(store), Settings(), at)
            fresh = learned.queued_mail(store)
            sent += [(minutes, notice.wakes) for notice in fresh]
            learned.mark_delivered(store, [notice.id for notice in fresh])
    assert sent == [(31, True), (272, False), (515, False)]


def test_two_roles_on_one_file_hear_each_others_reason_once(world):
    frontend, backend = world.session("frontend"), world.session("backend")
    frontend.prompt("Add the avatar field")
    frontend.write("schema.py", "avatar\n")
    backend.prompt("Add the tax field")
    backend.read("schema.py")

    assert "Add the avatar field" in backend.write("schema.py", "tax\n")
    assert "You and backend both edited schema.py" in (told := frontend.prompt("Go on"))
    assert "Add the tax field" in told
    world.run("stop")
    backend.write("schema.py", "more tax\n")
    assert world.query(NOTICES) == [["backend", "overlap"], ["frontend", "overlap"]]


def test_two_standing_decisions_on_one_topic_tell_both(world):
    frontend, backend = world.session("frontend"), world.session("backend")
    frontend.decide("Sessions use cookies", "works without scripts", "Auth")
    backend.decide("Sessions use bearer tokens", "the app has no cookies", "auth")

    told = frontend.prompt("thanks")
    assert "both hold a decision" in told
    assert told.count("the app has no cookies") == 1
    assert "works without scripts" in backend.prompt("thanks")
    assert world.query(NOTICES) == [["backend", "topic"], ["frontend", "topic"]]

    old = frontend.decide("Use REST", "it is simple", "api")
    backend.decide("Use gRPC", "we need streaming", "api")
    new = backend.decide("Use gRPC", "we need streaming", "api", replaces=old)
    assert "both hold" not in frontend.prompt("thanks") + backend.prompt("thanks")
    standing = "MATCH (d:Decision {topic: 'api'}) WHERE d.valid_to IS NULL RETURN d.ref"
    assert world.query(standing) == [[new]]


def test_a_branch_switched_under_a_session_warns_it_before_its_next_edit(world):
    switcher, other = world.session("frontend"), world.session("backend")
    other.prompt("Work")
    switcher.prompt("Try something")
    switcher.shell("git checkout -qb experiment")

    assert "changed from main to experiment" in other.write("a.py", "a\n")
    assert other.held
    assert other.write("a.py", "a\n") == ""
    assert world.query(NOTICES) == [["backend", "branch"]]
    other.stop()
    git(world.root, "checkout", "-q", "main")
    assert "from experiment to main" in other.prompt("Go on")


def test_a_period_with_activity_gets_one_digest(world):
    world.configure(digest_minutes=0.02)
    session = world.session("backend")
    session.prompt("Work")
    session.stop("The cart is done.")
    until(lambda: world.query(NOTICES))
    world.run("stop")

    assert "backend (Work): The cart is done." in world.run("inbox").stdout
    with opened_store(world) as store:
        assert not digest.is_due(store, Settings(), now() + 600 * MINUTE)
    assert world.query(NOTICES) == [["you", "digest"]]


def test_an_edit_from_before_a_restart_still_holds_another_roles_edit(world):
    frontend, backend = world.session("frontend"), world.session("backend")
    backend.prompt("Add the tax field")
    backend.write("other.py", "tax\n")
    frontend.prompt("Add the avatar field")
    frontend.write("schema.py", "avatar\n")
    world.run("stop")

    assert "Add the avatar field" in backend.write("schema.py", "tax\n")


def test_a_waiting_notice_names_roles_as_they_are_called_on_delivery(world):
    web, api, docs = (world.session(name) for name in ("web", "api", "docs"))
    for session in (web, api, docs):
        session.prompt("Add a field")
        session.read("README.md" if session is web else "schema.py")
        session.write("schema.py", f"{session.id}\n")
    world.run("rename", "api", "billing")
    world.run("stop")
    world.run("rename", "docs", "manual")

    told = web.prompt("Go on")
    assert "You, manual and billing all edited schema.py." in told
    assert "api" not in told and "docs" not in told
    (logged,) = [each for each in world.json("log", "--kind", "message") if each["to"] == "web"]
    assert logged["text"] == "You, manual and billing all edited schema.py."


def test_a_reminder_gives_the_age_that_the_need_has_on_delivery(world, monkeypatch):
    world.session("backend")
    world.run("need", "backend", "An index")
    with opened_store(world) as store:
        (need,) = learned.queued_mail(store)
        learned.mark_delivered(store, [need.id])
        coordinator.remind_of_needs(Mailbox(store), Settings(), need.at + 31 * MINUTE)
        monkeypatch.setattr("handoff_tui.mail.notices.now", lambda: need.at + 180 * MINUTE)
        (reminder,) = Mailbox(store).waiting_for(need.recipient)
    assert "n1 from the person has been open for 3h." in reminder.text


def rivals(world, topic="auth"):
    web, api = world.session("web"), world.session("api")
    web.decide("Sessions use cookies", "works without scripts", topic)
    api.decide("Sessions use bearer tokens", "the app has no cookies", topic)
    return web


def test_braces_in_a_notices_facts_stay_text(world):
    web = rivals(world, topic := "{other:who} {0} a=b")

    assert f'You and api both hold a decision on "{topic}"' in web.prompt("thanks")


@pytest.mark.parametrize(
    "facts", [None, ["OF_A_LATER_VERSION"], ["BOTH_EDITED", "last=gone"], ["TAKEN", "damaged"]]
)
def test_a_notice_whose_facts_cannot_be_worded_keeps_its_stored_text(world, facts):
    web = rivals(world)
    with opened_store(world) as store:
        store.db.write("MATCH (m:Message) SET m.facts = $facts", facts=facts)

    assert "You and api both hold a decision" in web.prompt("Go on")
