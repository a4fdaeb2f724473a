"""A past session has no name of its own, so commands call it by its title."""

from collections.abc import Sequence

from handoff_tui.protocol import reviewing_calls
from handoff_tui.protocol.client import HubClient
from handoff_tui.shortening import PAST_ROLE, quoted_title


def titled(client: HubClient, texts: Sequence[str]) -> list[str]:
    if not (roles := {name for text in texts for name in PAST_ROLE.findall(text)}):
        return list(texts)
    sessions = client.run(reviewing_calls.sessions(roles=sorted(roles)))
    titles = {s["role"]: quoted_title(s["title"]) for s in sessions if s["title"] != s["role"]}
    return [PAST_ROLE.sub(lambda found: titles.get(found[0], found[0]), text) for text in texts]
