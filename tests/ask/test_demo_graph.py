from handoff_tui.demo.story import CENTS, PORT, YEN, Story

NO_MODEL = {"PATH": "/usr/bin:/bin"}


def test_the_demos_graph_is_answered_without_a_model(world):
    story = Story(world.project, lambda caption: None, pace=0)
    story.actors = world.sessions
    story.play()

    def ask(question):
        found = world.json("ask", question, env=NO_MODEL)
        assert found["via"] == "saved"
        return found["answer"]

    assert ask("which needs are still open?") == "deploy owes frontend n2: A CDN for product photos"
    assert ask("who waits on whom") == "frontend waits on deploy for n2"
    assert PORT in ask("who changed settings.py and why?").splitlines()[0]
    standing = ask("what was decided about prices")
    assert YEN in standing and CENTS not in standing

    types = {entity["name"]: entity["type"] for entity in world.json("knowledge")["entities"]}
    assert {"prices": "topic", "ports": "topic", "api/settings.py": "file"}.items() <= types.items()
    said = world.run("insights").stdout
    assert "frontend waits on deploy." in said
    assert "backend and deploy are entangled through 1 shared file.\n  api/settings.py" in said
    assert "deploy and frontend lean on decision d3 of backend" in said
