"""The three real clients in one repository."""

import json
import os
import re
import signal

import psutil

from tests.support import codex as cx
from tests.support import gemini as gm
from tests.support.client import Claude
from tests.support.endpoint import say, use_handoff
from tests.support.waiting import until
from tests.support.world import git, make_repository

KINDS = ("request", "edit", "decision")
REASONS = {
    "docs": "readers skim the first screen",
    "api": "floats lost a cent on refunds",
    "web": "tills have no mouse",
}
SAID = {
    "api": "I keep whole cents, because floats drift when a refund is split.",
    "web": "I bind the keys on the document, because the till's frame steals the focus.",
}


def decision(role):
    return {"decision": f"The rule of {role}", "reason": REASONS[role], "topic": role}


def test_each_client_is_recorded_and_told_the_others_reasons(
    world, worktree, client_env, endpoint, codex, gemini, handoff
):
    claude = Claude(world.root, client_env, None)
    client_env["SHELL"] = "/bin/bash"
    for name in (".bashrc", ".profile"):  # what a shell prints must not void a hook's reply
        codex.home.with_name(name).write_text("echo Good morning\n")
    with (codex.home / "config.toml").open("a") as config:
        config.write('\n[[hooks.Stop]]\nhooks = [{type = "command", command = "true"}]\n')
    theirs = [codex.home / "config.toml", gemini.home / "settings.json"]
    before = [path.read_text() for path in theirs]
    assert "handoff init --client gemini" in handoff("init")
    said = handoff("init", "--client", "codex", "--client", "gemini", cwd=world.root / "api")
    assert said.index("config.toml") < said.index("Adding the Codex")
    assert git(world.root, "status", "--porcelain") == ""

    endpoint.script("Write the guide", use_handoff("record_decision", **decision("docs")))
    claude.headless("Write the guide", name="docs")
    codex.model.script(
        "Store cents",
        cx.use_handoff("record_decision", **decision("api")),
        cx.patch("*** Update File: cart.py", "@@", "-not there", "+never"),
        [
            say(SAID["api"]),
            cx.patch(
                *("*** Update File: cart.py", "@@", "-cart = 1", "+cart = 100"),
                *("*** Update File: old.py", "*** Move to: new.py", "@@", "-old = 1", "+new = 1"),
                "*** Delete File: dead.py",
            ),
        ],
        cx.shell(
            "apply_patch <<'E'\n*** Begin Patch\n*** Add File: tax.py\n+tax = 2\n*** End Patch\nE"
        ),
        cx.shell("echo more >> README.md", workdir=str(world.root)),
        say("Prices are cents now."),
    )
    done = codex.headless("Store cents", role="api", cwd=world.root / "api")
    assert "ailed" not in "".join(line for line in done.stderr.splitlines() if "hook" in line)
    assert "hooks from both" not in done.stderr
    assert "mcp__handoff__record_decision" in json.dumps(codex.model.requests[0])
    gemini.model.script(
        "Add shortcuts",
        gm.use_handoff("record_decision", **decision("web")),
        gm.tool("read_file", file_path="api/cart.py"),
        gm.replace("api/nowhere.py", "a", "b"),
        gm.tool("write_file", file_path="keys.js", content="keys()\n"),
        gm.replace("keys.js", "keys()", "keys(true)"),
        gm.shell("sed -i s/shop/till/ README.md"),
        [say(SAID["web"]), gm.shell("cat keys.js")],
        say("Shortcuts are in."),
    )
    gemini.headless("Add shortcuts", role="web", cwd=worktree)
    codex.headless("Look again", role="api", cwd=worktree)
    claude.headless("Look again", name="docs")

    told = {
        "docs": endpoint.sent("Look again")[0],
        "api": codex.model.sent("Look again")[0],
        "web": gemini.model.sent("Add shortcuts")[0],
    }
    for role, text in told.items():
        assert all(reason in text for other, reason in REASONS.items() if other != role), role
    assert "Store cents" not in told["web"]
    assert "Store cents" in gemini.model.sent("Add shortcuts")[2]  # after the read

    def recorded():
        log = [r for r in world.hub.call("log", limit=200) if r["kind"] in KINDS]
        return sorted(
            (r["kind"], r["role"], r["path"] or r["text"], r["op"] or r["outcome"]) for r in log
        )

    assert recorded() == [
        *(("decision", role, f"The rule of {role}", "") for role in sorted(REASONS)),
        ("edit", "api", "README.md", "update"),
        ("edit", "api", "api/cart.py", "update"),
        ("edit", "api", "api/dead.py", "delete"),
        ("edit", "api", "api/new.py", "create"),
        ("edit", "api", "api/old.py", "delete"),
        ("edit", "api", "api/tax.py", "create"),
        ("edit", "web", "README.md", "update"),
        ("edit", "web", "keys.js", "create"),
        ("edit", "web", "keys.js", "update"),
        ("request", "api", "Look again", "ok"),
        ("request", "api", "Store cents", "Prices are cents now."),
        ("request", "docs", "Look again", "ok"),
        ("request", "docs", "Write the guide", "ok"),
        ("request", "web", "Add shortcuts", "Shortcuts are in."),
    ]
    asked = "MATCH (r:Request {text: $text})-->(d:Decision) RETURN d.text"
    assert world.query(asked, text="Store cents") == [["The rule of api"]]
    assert world.query(asked, text="Add shortcuts") == [["The rule of web"]]
    passages = "MATCH (:Request)-[:SAID]->(p:Passage) RETURN p.text"
    until(lambda: all([text] in world.query(passages) for text in SAID.values()))
    clients = {name: role["client"] for name, role in world.roles().items()}
    assert clients == {"docs": "claude-code", "api": "codex", "web": "gemini"}

    live, calls = recorded(), len(endpoint.requests + codex.model.requests + gemini.model.requests)
    imported = json.loads(handoff("import", "--json"))
    assert (imported["transcripts"], imported["unknown_rows"]) == (5, 0)
    checked = handoff("doctor")
    assert checked.count("its hook reached the hub") == 3
    assert recorded() == live
    assert len(endpoint.requests + codex.model.requests + gemini.model.requests) == calls

    handoff("uninstall")
    assert [path.read_text() for path in theirs] == before
    assert not [p for home in (codex.home, gemini.home) for p in home.rglob("*handoff*")]


def test_hooks_are_silent_in_other_projects_and_with_a_frozen_hub(world, tmp_path, codex, handoff):
    handoff("init", "--client", "codex")
    other = make_repository(tmp_path / "other")
    codex.model.script("Elsewhere", cx.shell("ls"))
    done = codex.headless("Elsewhere", cwd=other)
    assert not re.search(r"\[handoff\]|mcp__handoff", json.dumps(codex.model.requests))
    assert not list((other / ".git").glob("handoff*"))

    hub = world.hub.call("status")["hub_pid"]
    del codex.env["HANDOFF_HOOK_SECONDS"]
    codex.model.script("Unheard", cx.patch("*** Add File: late.py", "+late = 1"), say("Added."))
    os.kill(hub, signal.SIGSTOP)
    try:
        frozen = codex.headless("Unheard", role="api")
    finally:
        os.kill(hub, signal.SIGCONT)
    assert "Failed" not in done.stderr + frozen.stderr
    until(
        lambda: (
            [r["path"] or r["outcome"] for r in world.hub.call("log")]
            in (["late.py", "Added."], ["Added.", "late.py"])
        )
    )

    until(lambda: world.roles()["api"]["state"] == "ended")
    codex.env["HANDOFF_HOOK_SECONDS"] = "30"
    codex.model.script("Ask around", cx.use_handoff("ask_role", role="api", question="Why late?"))
    codex.model.script(
        "Why late?", say('{"answer": "It was asked for (r1).", "citations": ["r1"]}')
    )
    codex.headless("Ask around", role="web")
    assert "It was asked for" in codex.model.sent("Ask around")[-1]

    answer, killed = codex.model.answer, []

    def kill_the_server_first(body):
        if body.get("tools") and not killed:
            client = psutil.Process(world.roles()["qa"]["pid"])
            (wrapper,) = (p for p in client.children() if "handoff_mcp" in p.cmdline())
            killed.extend(wrapper.children())
            killed[0].kill()
        return answer(body)

    codex.model.answer = kill_the_server_first
    codex.model.script("Go on", cx.patch("*** Add File: on.py", "+on = 1"), say("Went on."))
    assert "Failed" not in codex.headless("Go on", role="qa").stderr
    assert killed and "on.py" in [r["path"] for r in world.hub.call("log", role="qa")]

    config = codex.home / "config.toml"
    config.write_text(config.read_text().replace("sha256:", "sha256:0"))
    assert "no hook of its reached the hub" in handoff("doctor", check=False)
