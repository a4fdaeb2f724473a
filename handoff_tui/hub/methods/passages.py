"""The background work that makes passages and keeps them ready to be found."""

from handoff_tui.hub.core import Hub
from handoff_tui.hub.registry import job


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
    return not (hub.stopping.is_set() or hub.store.is_filling)
