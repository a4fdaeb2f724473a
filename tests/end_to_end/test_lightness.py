"""The shortcuts that keep handoff light give the same answers as the long ways."""

import json
import os
import subprocess
import sys
import threading

import huggingface_hub.constants

from handoff_tui.clients.claude import plugin
from handoff_tui.database import connection, embedded
from handoff_tui.database.connection import Database
from handoff_tui.graph import deferring, past, writes
from handoff_tui.graph.search_reads import Filter
from handoff_tui.graph.store import Store
from handoff_tui.recall import embeddings
from handoff_tui.recall.indexing import Indexer
from handoff_tui.recall.record_search import search
from handoff_tui.records import Decision
from tests.support.waiting import until


def test_send_with_and_without_a_hub_and_one_waiter_for_many_prompts(world):
    world.run("send", "api", "before any hub")
    api = world.session("api")
    assert world.json("send", "api", "-", stdin='a "café" \\ 🙂')["ref"] == "m2"
    assert 'a "café" \\ 🙂' in world.query("MATCH (m:Message {ref: 'm2'}) RETURN m.text")[0]
    refused = world.run("send", "api", "x", env={"HANDOFF_IDLE_MINUTES": "soon"}, check=False)
    assert "HANDOFF_IDLE_MINUTES" in refused.stderr

    api.prompt("Go")
    api.stop()
    armed = api.wait()
    until(lambda: world.roles()["api"]["wakeable"])
    hook = plugin.files()["handoff/hooks/hooks.json"]["hooks"]["UserPromptSubmit"][0]["hooks"][1]
    payload = json.dumps(
        {"session_id": api.id, "hook_event_name": "UserPromptSubmit", "prompt": "x"}
    )

    def run_guarded():
        command, env = [hook["command"], *hook["args"]], api._environment()
        return subprocess.run(command, input=payload, text=True, env=env, timeout=60).returncode

    assert run_guarded() == 0
    assert armed.poll() is None
    armed.kill()
    armed.wait()
    world.run("send", "api", "wake up")
    assert run_guarded() == 2


def test_the_8_bit_model_agrees_with_the_full_one_which_serves_if_no_copy_can_be_kept(
    tmp_path, monkeypatch
):
    texts = ["Prices are in cents, because floats lose refunds", "retry", "a long story " * 200]
    narrow = embeddings.load(embeddings.DEFAULT_MODEL, download=True).embed(texts)
    (blocked := tmp_path / "a file").touch()
    monkeypatch.setattr(huggingface_hub.constants, "HF_ASSETS_CACHE", str(blocked))
    full = embeddings.load(embeddings.DEFAULT_MODEL, download=False).embed(texts)
    assert all(0.995 < cosine < 0.99999 for cosine in (narrow * full).sum(axis=1))


def test_a_damaged_8_bit_copy_is_made_again_with_no_telemetry(tmp_path):
    weights = embeddings._fetch(embeddings.DEFAULT_MODEL, "onnx/model.onnx", local_only=True)
    copy = tmp_path / "assets" / "handoff" / f"{weights.parents[1].name}-8bit.onnx"
    copy.parent.mkdir(parents=True)
    copy.write_text("cut short")
    (home := tmp_path / "new home").mkdir()
    env = {"HOME": home, "HF_HOME": os.environ["HF_HOME"], "HF_ASSETS_CACHE": tmp_path / "assets"}
    code = "from handoff_tui.recall.embeddings import *; assert load(DEFAULT_MODEL, download=False)"
    subprocess.run([sys.executable, "-c", code], env=env, check=True)
    assert copy.stat().st_size > 20e6
    assert list(home.iterdir()) == []


def test_a_large_graph_is_searched_before_its_indexes_are_built(world, monkeypatch):
    for module in (embedded, connection):
        monkeypatch.setattr(module, "LARGE_SNAPSHOT", 1)
    embedder = embeddings.load(embeddings.DEFAULT_MODEL, download=True)
    texts = ["Cache the thumbnails", "Prices are in cents", "Cents are rounded last"]

    def answers(store):
        hits = (search(store, embedder, q, 3, Filter()) for q in ("cents", "keep small pictures"))
        decisions = past.decisions_about(store, "", ["cent", "round"])
        return [[hit.record.text for hit in some] for some in hits], [d.text for d in decisions]

    db = Database(world.project)
    try:
        store = Store(db, world.project.id)
        writes.add(store, [Decision(id=text, at=1, text=text) for text in texts])
        (indexer := Indexer(store)).use(embedder)
        while indexer.step():
            pass
        indexed = answers(store)
        assert indexed[1] == texts[2:]
        db.tidy(leaving=True)
        db.close()

        db = Database(world.project)
        deferring.set_aside(db)
        store = Store(db, world.project.id)
        assert not store.has_search_indexes
        assert answers(store) == indexed
        builder = deferring.Builder(store, threading.Event())
        builder.when_quiet()
        assert not store.has_search_indexes
        monkeypatch.setattr(Database, "quiet_seconds", 1000)
        builder.when_quiet()
        assert store.has_search_indexes
        assert answers(store) == indexed
    finally:
        db.close()


def test_commands_load_no_client_that_they_do_not_use():
    code = (
        "import sys; from handoff_tui.cli import asking, notes, running, status, tasks; "
        "print(*sys.modules)"
    )
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    parts = (".payloads", ".transcripts", ".installing", ".one_shot", ".launching", ".redact")
    assert not [name for name in loaded if name.endswith(parts)]
