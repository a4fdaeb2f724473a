"""Every frozen release still works on today's code, and its data still opens."""

import json
import tarfile
from collections import defaultdict
from pathlib import Path

import pytest

from scripts.freezing import interface, other_clients, story
from scripts.freezing.installation import Installation
from scripts.freezing.sandbox import Sandbox
from tests.support.waiting import gone, until

RELEASES = sorted(
    path for path in (Path(__file__).parents[1] / "releases").iterdir() if path.is_dir()
)
pytestmark = pytest.mark.parametrize("release", RELEASES, ids=lambda path: path.name)


@pytest.fixture
def sandbox(tmp_path):
    """Today's code, installed, and an empty project."""
    installation = Installation(tmp_path / "environment")
    installation.install_tree()
    with Sandbox(tmp_path, installation) as sandbox:
        yield sandbox


def frozen(release, name):
    return json.loads((release / f"{name}.json").read_text())


def require_none(faults, release):
    if faults:
        heading = f"{len(faults)} things of release {release.name} no longer hold:"
        pytest.fail("\n  ".join([heading, *faults]), pytrace=False)


def lost_replies(old, sandbox):
    faults = []
    for call, keys in interface.command_replies(sandbox, list(old)).items():
        lost = [f"fails: {keys['error']}"] if "error" in keys else interface.losses(old[call], keys)
        faults += [f"{call}: {fault}" for fault in lost]
    return faults


def lost_data(export, sandbox):
    """Each node and edge of the export that the graph lacks, or holds with another value."""
    end = "[labels({0})[0], coalesce({0}.id, {0}.path, {0}.sha)]".format
    queries = (
        f"MATCH (n) RETURN {end('n')}, [k IN keys(n) | [k, n[k]]]",
        f"MATCH (a)-[e]->(b) RETURN {end('a')} + [type(e)] + {end('b')}, "
        "[k IN keys(e) | [k, e[k]]]",
    )
    stored = defaultdict(list)
    for query in queries:
        for name, pairs in sandbox.rows(query):
            stored[tuple(name)].append(dict(pairs))
    lines, faults = [json.loads(line) for line in export.splitlines()], []
    assert len(lines) > 20
    for line in (line for line in lines if "properties" in line):
        wanted = line["properties"]
        if "node" in line:
            name = (line["node"], wanted.get("id", wanted.get("path", wanted.get("sha"))))
        else:
            name = (*line["from"], line["edge"], *line["to"])
        misses = [{k: v for k, v in wanted.items() if has.get(k) != v} for has in stored[name]]
        if all(misses):
            fault = f"lacks {min(misses, key=len)}" if misses else "is gone"
            faults.append(f"{' '.join(name)} {fault}")
    return faults


def test_the_old_plugin_records_and_briefs_and_every_interface_is_still_there(release, sandbox):
    faults = interface.losses(frozen(release, "commands"), interface.commands(sandbox))
    settings = frozen(release, "settings")
    faults += [f"{name} is gone" for name in settings.keys() - interface.settings(sandbox)]
    sandbox.put_installed_files(release / "installed")
    (sandbox.home / "settings.toml").write_text("\n".join(map("=".join, settings.items())))
    assert not sandbox.attempt("status").stderr
    (sandbox.home / "settings.toml").unlink()
    told = story.play(sandbox)
    graph = frozen(release, "graph")
    until(  # commits and passages are found in the background
        lambda: not interface.graph_losses(graph, interface.graph(sandbox)),
        explain=lambda: interface.graph_losses(graph, interface.graph(sandbox)),
    )
    (sandbox.folder / "export.jsonl").write_text(sandbox.run("export"))

    for occasion, news in {
        "prompt": "Use REST",
        "read": "Use gRPC",
        "start": "tests first",
    }.items():
        faults += [] if news in told[occasion] else [f"a {occasion} is not told {news!r}"]
    edits = sorted((edit["role"], edit["path"]) for edit in sandbox.json("log", "--kind", "edit"))
    if edits != story.EDITS:
        faults.append(f"the edits recorded are {edits}, not {story.EDITS}")
    faults += interface.losses(frozen(release, "tools"), interface.tools(sandbox.sessions[0]))
    faults += lost_replies(frozen(release, "command-replies"), sandbox)
    require_none(faults, release)


@pytest.mark.parametrize("source", ["store", "export"])
def test_the_data_opens_whole_and_is_usable(release, sandbox, source):
    if source == "store":
        with tarfile.open(release / "store.tar.gz") as store:
            store.extractall(sandbox.data, filter="data")
        sandbox.data.chmod(0o700)
    else:
        sandbox.run("import", str(release / "export.jsonl"))
    export = (release / "export.jsonl").read_text()
    require_none(lost_data(export, sandbox), release)

    sandbox.put_installed_files(release / "installed")
    deploy = sandbox.session("deploy")  # the role's earlier name
    told = deploy.start() + deploy.prompt("Hello")
    assert "Waiting in the queue" in told
    assert "Run the tests first" in told
    assert "we need streaming" in sandbox.run("why", "api.proto")
    assert "Use gRPC" in sandbox.run("search", "streaming")
    new = sandbox.json("decide", "Go on", "--reason", "it opened")["record"]["ref"]
    assert f'"{new}"' not in export

    patches = "MATCH (e:Edit {path: 'api.proto'}) RETURN DISTINCT e.patch <> ''"
    assert sandbox.rows(patches) == [[True]]
    sandbox.shell("git rm -q --cached --ignore-unmatch api.proto; echo api.proto >> .gitignore")
    until(lambda: sandbox.rows(patches) == [[False]])


def test_the_files_installed_for_other_clients_still_record_brief_and_offer_tools(release, sandbox):
    sandbox.put_installed_files(release / "installed")
    clients = other_clients.installed(sandbox)
    assert bool(clients) == ("handoff init --client" in frozen(release, "commands"))
    for client in clients:
        sandbox.run("conventions", "add", f"Greet {client} first")
        assert f"Greet {client}" in other_clients.start_and_prompt(sandbox, client, "Fix the cart")
        assert (
            sandbox.json("log", "--kind", "request", "--role", client)[0]["text"] == "Fix the cart"
        )
        tools = {name for name, form in frozen(release, "tools").items() if form == "tool"}
        assert tools <= other_clients.tools(sandbox, client)


def test_an_upgrade_under_a_running_hub_and_sessions_needs_no_second_init(release, tmp_path):
    installation = Installation(tmp_path / "environment")
    installation.install_commit(frozen(release, "release")["commit"])
    with Sandbox(tmp_path, installation) as sandbox:
        sandbox.run("init", "--no-import")
        frontend, backend = sandbox.session("frontend"), sandbox.session("backend")
        for session in (frontend, backend):
            session.start()
            session.prompt(f"Build the {session.name}")
        backend.stop("Built.", wait=True)
        frontend.write("api.proto", "service Orders {}")
        grpc = {"decision": "Use gRPC", "reason": "we need streaming", "topic": "api"}
        frontend.use("record_decision", **grpc, files=["api.proto"])
        backend.request("tools/list")  # its server is up
        before = sandbox.json("log")
        old_hub = int((sandbox.data / "hub.lock").read_text().split()[0])

        installation.install_tree()
        frontend.write("client.py", "connect()")  # while the old hub may still be there
        until(lambda: gone(old_hub), explain=lambda: "the old hub stays")
        frontend.use("record_need", role="backend", need="Serve the stream")
        assert backend.waiters[0].wait(40) == 2
        told = backend.waiters[0].stderr.read() + backend.prompt("Go on")
        assert "Serve the stream" in told
        assert "we need streaming" in told + backend.read("api.proto")
        backend.write("server.py", "serve()")
        backend.use("resolve_need", ref="n1", how="It is served")
        assert "It is served" in frontend.prompt("Is it done?")
        if release.name == "e355ec0":  # its server holds its tools, so CHANGELOG.md says to restart
            frontend = sandbox.session("reader")
            frontend.start()
        answers = story.look_around(frontend)
        assert all("Use gRPC" in answers[tool] for tool in ("why", "search", "timeline"))

        after = {r["id"]: (r["ref"], r["role"], r["text"]) for r in sandbox.json("log")}
        assert [after.get(r["id"]) for r in before] == [
            (r["ref"], r["role"], r["text"]) for r in before
        ]
        edits = [(edit["role"], edit["path"]) for edit in sandbox.json("log", "--kind", "edit")]
        assert edits == [
            ("frontend", "api.proto"),
            ("frontend", "client.py"),
            ("backend", "server.py"),
        ]
        findings = json.loads(sandbox.attempt("doctor", "--json").stdout)
        # The scripted `claude` runs no hook when `doctor` starts it.
        problems = [f for f in findings if f["level"] == "problem" and f["check"] != "arrival"]
        require_none([f"doctor: {p['check']}: {p['text']}" for p in problems], release)
