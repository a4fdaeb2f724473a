import json
import shutil
from datetime import UTC, datetime

import pytest

from handoff_tui import moments
from handoff_tui.database.connection import Database
from handoff_tui.errors import HandoffError
from handoff_tui.events import now
from handoff_tui.graph.search_reads import Filter
from handoff_tui.graph.store import Store
from handoff_tui.recall import embeddings
from handoff_tui.recall.indexing import Indexer
from handoff_tui.recall.record_search import search
from tests.support.transcripts import Transcript
from tests.support.waiting import until

FINDS = {
    "Rename user-id in the export": ["user-id", "user id", "userId"],
    "Move parse_order_total into a helper": ["parse_order_total", "order total", "parseOrderTotal"],
    "Fix the crash in api.v2/checkout.py": ["api.v2/checkout.py", "checkout.py"],
    "Ajouter le café au résumé": ["cafe", "RÉSUMÉ"],
    "修复数据库连接的问题": ["数据库", "连接"],
    "Write the migration for authentication": [
        "migratoin",
        "authentcaton",
        "imgratoin",
        "migrating",
    ],
    "Cache the thumbnails": ["thumbnials", "cahce"],
}
HOSTILE = [
    "a@b.com",
    "100%",
    "foo:bar",
    '"',
    "(",
    "*",
    "-x",
    "a|b",
    "\\",
    "' OR 1=1",
    "\0",
    "",
    "🙂",
]


@pytest.fixture
def history(world, tmp_path):
    for text in FINDS:
        Transcript().prompt(text).save(tmp_path / "past")
    return tmp_path / "past"


def best(world, queries, *options):
    done = world.run("search", "-", "--json", *options, stdin="".join(f"{q}\n" for q in queries))
    return [[hit["text"] for hit in json.loads(line)] for line in done.stdout.splitlines()]


@pytest.mark.parametrize("offline", [False, True])
def test_words_are_found_by_their_parts_and_despite_typos(world, history, monkeypatch, offline):
    if offline:
        monkeypatch.setenv("HF_HUB_OFFLINE", "1")
        monkeypatch.setenv("HF_HOME", str(history.parent / "no models"))
    assert world.json("import", history)["by_meaning"] is not offline
    wanted = {query: [text] for text, queries in FINDS.items() for query in queries}
    assert dict(zip(wanted, best(world, wanted, "--limit", 1), strict=True)) == wanted
    assert len(best(world, HOSTILE)) == len(HOSTILE)
    done = world.run("search", "store small pictures for reuse", "--json")
    assert ("by words only" in done.stderr) is offline
    found = [hit["text"] for hit in json.loads(done.stdout)[:1]]
    assert found == ([] if offline else ["Cache the thumbnails"])


def test_filters_hops_and_closed_facts(world, tmp_path):
    t = Transcript(start=datetime(2024, 5, 1, 12, tzinfo=UTC)).prompt("Sketch the REST transport")
    world.run("import", t.write("docs/plan.md", "zeppelin").save(tmp_path))
    backend = world.session("backend")
    backend.prompt("Choose how services talk")
    old = backend.decide("The transport is REST", "Everybody knows it", files=["api/wire.py"])
    backend.decide("Switch to gRPC", "We need streams", replaces=old)
    backend.stop("Benchmarked it against a quokka.")

    def texts(*arguments):
        return [hit["text"] for hit in world.json("search", *arguments)]

    hits = world.json("search", "REST transport", "--kind", "decision")
    assert [(hit["text"], hit["closed"]) for hit in hits] == [
        ("Switch to gRPC", False),
        ("The transport is REST", True),
    ]
    assert {"id", "kind", "role", "session", "text", "score"} <= set(hits[0])
    assert "decision [replaced]" in world.run("search", "REST transport").stdout
    assert texts("transport", "--until", "2024-05-01") == ["Sketch the REST transport"]
    assert "Sketch the REST transport" not in texts("transport", "--since", "1d")
    assert "Sketch the REST transport" not in texts("transport", "--role", "Backend")
    assert texts("transport", "--file", "docs") == ["Sketch the REST transport"]
    assert texts("transport", "--file", "no/such.py") == []
    assert texts("zeppelin")[:2] == ["docs/plan.md", "Sketch the REST transport"]
    assert texts("quokka")[0] == "Choose how services talk"
    assert "Known roles" in world.run("search", "x", "--role", "nobody", check=False).stderr


def test_a_rare_word_and_a_new_record_are_found_among_many_like_them(world, tmp_path):
    t = Transcript()
    for _ in range(450):
        t.prompt("update the cart")
    world.run("import", t.prompt("update the cart badge").save(tmp_path))
    assert best(world, ["cart badge"], "--limit", 1) == [["update the cart badge"]]


def test_changing_the_model_embeds_again(world, history, tmp_path):
    world.run("import", history)
    copy = tmp_path / "model"
    files = ["tokenizer.json", "onnx/model.onnx"]
    tokens, weights = (embeddings._fetch(embeddings.DEFAULT_MODEL, file, True) for file in files)
    (copy / "onnx").mkdir(parents=True)
    (copy / files[1]).symlink_to(weights)
    shutil.copy(tokens, copy)
    tokenizer = json.loads((copy / files[0]).read_text())
    vocabulary = tokenizer["model"]["vocab"]  # a model that reads one word as another
    vocabulary["cache"], vocabulary["banana"] = vocabulary["banana"], vocabulary["cache"]
    (copy / files[0]).write_text(json.dumps(tokenizer))
    assert best(world, ["tropical fruit"]) == [[]]
    world.configure(embedding_model=str(copy))
    until(lambda: best(world, ["tropical fruit"], "--limit", 1) == [["Cache the thumbnails"]])
    assert world.query("MATCH (m:Meta) RETURN m.embedding_model, m.dim") == [[str(copy), 384]]


def test_a_vector_does_not_depend_on_its_batch():
    embedder = embeddings.load(embeddings.DEFAULT_MODEL, download=True)
    texts = ["a long story " * 200, "short", "", "\ud800 odd", "two words"]
    for text, vector in zip(texts, embedder.embed(texts), strict=True):
        assert embedder.embed([text])[0] @ vector == pytest.approx(1, abs=1e-4)


def test_times_are_read_as_people_type_them():
    assert moments.parse("2026-03-14T15:30:00Z") == moments.parse("1773502200") == 1773502200000
    assert moments.parse("2026-03-14", end_of_day=True) == moments.parse("2026-03-15 00:00") - 1
    assert moments.parse("9:05") == moments.parse("today") + 545 * 60_000
    assert now() - moments.parse("2 Days ago") == pytest.approx(172_800_000, abs=5_000)
    with pytest.raises(HandoffError, match="Write it like"):
        moments.parse("3 months")


def test_a_model_of_another_size_gets_an_index_of_its_own(world, history):
    world.run("import", history)
    world.run("stop")
    db = Database(world.project)
    try:
        indexer = Indexer(Store(db, world.project.id))
        full = embeddings.load(embeddings.DEFAULT_MODEL, download=False)
        indexer.use(embeddings.Embedder("shorter", lambda texts: full.embed(texts)[:, :256]))
        while indexer.step():
            pass
        hits = search(indexer.store, indexer.embedder, "keep small pictures around", 1, Filter())
        assert [hit.record.text for hit in hits] == ["Cache the thumbnails"]
        assert indexer.store.meta["dim"] == 256
    finally:
        db.close()
