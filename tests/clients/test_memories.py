"""What Claude Code remembers by itself is told to the other clients."""

import json
from pathlib import Path

from handoff_tui.clients.claude.transcript_rows import folder_name, projects_folder
from tests.support.client import Claude
from tests.support.endpoint import say, use
from tests.support.waiting import until

RULE = (
    "---\nname: db\ndescription: Tests and the database\nmetadata:\n  type: feedback\n---\n\n{}\n"
)
FACT = """---
name: refunds
description: "The bank's refund endpoint: retries"
type: project
---
# Refunds
The bank's refund endpoint must never be retried. Its token is ghp_{}.
**Why:** it pays out once for each call.
**How to apply:** when adding retries to refunds.
""".format("a1B2c3D4e5F6" * 3)
INDEX = (
    "# Memory\n- [Refunds](refunds.md) - no retries at all\n- The till prints in code page 437\n"
)


def test_its_memory_is_followed_and_told_only_to_others(
    world, client_env, endpoint, codex, handoff
):
    def notes():
        asked = "MATCH (n:Decision) WHERE n.drawn AND n.valid_to IS NULL RETURN n.text"
        return sorted(text for (text,) in world.query(asked))

    def told(prompt, *options):
        codex.headless(prompt, *options, role="api")
        return codex.model.sent(prompt)[-1]

    handoff("init", "--client", "claude", "--client", "codex")
    folder = projects_folder() / folder_name(world.root) / "memory"
    rule, first = folder / "db.md", RULE.format("Never mock the database.")
    endpoint.script("Remember", use("Write", file_path=str(rule), content=first), say("Saved."))
    claude = Claude(world.root, client_env, None)
    claude.headless("Remember", name="docs")
    assert str(folder) in json.dumps(endpoint.requests[0])  # the client's own word on its place
    (folder / "refunds.md").write_text(FACT)
    (folder / "MEMORY.md").write_text(INDEX)
    until(lambda: len(notes()) == 3, explain=notes)
    assert "The till prints in code page 437" in notes() and "ghp_a1" not in str(notes())
    assert list(world.roles()) == ["docs"] and "Why: it pays out" in world.run("digest").stdout
    assert not world.query("MATCH (n:Decision) WHERE n.reason STARTS WITH 'Why' RETURN n")

    heard = told("Add retries to the refund endpoint")
    assert "Never mock the database" in heard and "pays out once" in heard and "437" not in heard
    claude.headless("Add retries to the refund endpoint", name="docs")
    assert not endpoint.sent("pays out once") and not endpoint.sent("noted rule")

    rule.write_text(RULE.format("Mock the database in unit tests only."))
    (folder / "refunds.md").unlink()
    until(lambda: len(notes()) == 2 and notes()[0].startswith("Mock the"), explain=notes)
    heard = told("Go on", "resume", "--last")
    assert "in unit tests only" in heard and "no longer remembers it" in heard

    rule.write_text(first)
    until(lambda: notes()[0] == "Never mock the database.")
    files = {file: file.stat().st_mtime_ns for file in Path(folder).iterdir()}
    handoff("forget", "--text", "code page 437", "--yes")
    handoff("stop")
    (folder / "new.md").write_text(RULE.format("Write no docstrings in tests."))
    until(lambda: notes() == ["Never mock the database.", "Write no docstrings in tests."])
    assert files.items() <= {file: file.stat().st_mtime_ns for file in folder.iterdir()}.items()
