from concurrent.futures import ThreadPoolExecutor

import pytest

from handoff_tui.errors import HandoffError


def test_the_first_to_claim_a_need_has_it_and_only_that_one(world):
    team = {name: world.session(name) for name in ("backend", "frontend", "deploy")}
    assert "open to anyone" in world.run("need", "anyone", "Write the changelog").stdout
    for session in team.values():
        told = session.prompt("Carry on")
        assert "Write the changelog" in told and "claim_need" in told
    assert "Write the changelog" in world.session("late").briefing

    def claims(session):
        try:
            return "is yours" in session.use("claim_need", ref="n1")
        except HandoffError as error:
            assert "already belongs to" in str(error)
            return False

    with ThreadPoolExecutor(3) as pool:
        (owner,) = [
            name for name, won in zip(team, pool.map(claims, team.values()), strict=True) if won
        ]
    assert world.query("MATCH (:Need)-[:FOR]->(r) RETURN r.name") == [[owner]]
    for name, session in team.items():
        assert (f"taken by {owner}" in session.prompt("And now?")) == (name != owner)
    assert "changelog" not in world.session("later").briefing
    team[owner].use("resolve_need", ref="n1", how="It is written")

    team["backend"].use("record_need", role="anyone", need="Review my schema")
    assert "Review my schema" not in team["backend"].prompt("Next")
    world.run("claim", "n2", "--for", "deploy")
    assert "needs from you: Review my schema" in team["deploy"].prompt("Next")

    world.hub.call("need", role="anyone", text="Tidy up")
    team["deploy"].use("resolve_need", ref="n3", how="Done in passing")
    with pytest.raises(HandoffError, match="already resolved"):
        team["backend"].use("claim_need", ref="n3")
    with pytest.raises(HandoffError, match="not one role"):
        world.hub.call("send", role="anyone", text="Hello")
    assert not world.query("MATCH (m:Message)-[:TO]->(:Role {name: 'anyone'}) RETURN m.text")
