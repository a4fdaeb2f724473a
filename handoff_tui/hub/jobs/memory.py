"""Making, indexing and embedding what is remembered."""

from handoff_tui.hub.core import Hub
from handoff_tui.hub.registry import job


@job(seconds=1)
def link_entities(hub: Hub) -> None:
    hub.learner.link_backlog(lambda: _may_work(hub))


@job(seconds=1)
def extract_facts(hub: Hub) -> None:
    hub.learner.extract_when_due(hub.project)


@job(seconds=0.25)
def make_passages(hub: Hub) -> None:
    hub.remarks.follow()
    while _may_work(hub) and (hub.passages.step() or hub.remarks.read_earlier()):
        pass


@job(seconds=0.5)
def embed_passages(hub: Hub) -> None:
    while _may_work(hub) and hub.passages.embed():
        pass


def _may_work(hub: Hub) -> bool:
    """An import does its own share of this, and further threads would only slow it."""
    return not (hub.stopping.is_set() or hub.store.is_filling or hub.follower.resting.locked())


@job(seconds=1)
def index_records(hub: Hub) -> None:
    if _may_work(hub):
        hub.searcher.index_new()


@job(seconds=5)
def index_changed_records(hub: Hub) -> None:
    hub.searcher.index_changed()


@job(seconds=5)
def build_search_indexes(hub: Hub) -> None:
    hub.indexes.when_quiet()
