"""What callers ask of the link: to try a server before joining, to wait for it, and its state."""

import contextlib
from urllib.parse import urlsplit

from handoff_tui.database import query_copies
from handoff_tui.errors import HandoffError
from handoff_tui.graph import reads
from handoff_tui.protocol.sharing_calls import Invitation, Person, Share, TeamStatus
from handoff_tui.records import Need
from handoff_tui.team import choosing, names
from handoff_tui.team.choosing import PREFIX
from handoff_tui.team.link import Link
from handoff_tui.team.membership import Membership

_FORGETTING_SECONDS = 20
_CLAIM_SECONDS = 5


def checked(link: Link, url: str, person: str, share: Share, team: str) -> Membership:
    from handoff_tui.team.server import Server

    url, person, checkout = url.strip(), names.person_called(person), link.project.root
    graph, before = choosing.named(checkout, team), link.ledger.now.graph
    with contextlib.closing(Server(url, graph)) as server:
        server.check()
        if not team.strip() and before.startswith(graph) and server.members_of(before):
            graph = before
        elif not team.strip():
            graph = choosing.by_remotes(graph, choosing.remotes(checkout), server.members_of)
    return Membership(url, person, share, graph)


def invitation(link: Link, url: str, person: str, team: str) -> Invitation:
    from handoff_tui.team.server import WrongPassword, address_of

    first = graph = choosing.named(link.project.root, team)
    needs_password = False
    try:
        graph = checked(link, url, person, "decisions", team).graph
    except WrongPassword:
        if urlsplit(url).password:
            raise
        needs_password = True
    return {
        "needs_password": needs_password,
        "person": names.person_called(person),
        "address": address_of(url.strip()),
        "team": graph.removeprefix(PREFIX),
        "namesake": "" if graph == first else first.removeprefix(PREFIX),
    }


def spread_forgetting(link: Link) -> str:
    """Returns what the person should know."""
    if link.state == "alone":
        return ""
    if not link.settle(_FORGETTING_SECONDS):
        return "The team's server still has them. It and the other hubs follow once it is reached."
    return (
        "They are gone from the team's graph, and each hub follows when it is next online. "
        "The text stays in the server's backups, and in its files unless you may rewrite them."
        + (f" {query_copies.remedy(link.ledger.now.graph)}" if link.keeps_queries else "")
    )


def confirm_claim(link: Link, need: Need) -> str:
    """Off the lane. The server's order decides; returns a warning if it could not be asked."""
    if link.state != "alone" and not link.settle(_CLAIM_SECONDS):
        return " The team is offline, so a teammate may have claimed it first. You would be told."
    settled = reads.by_id(link.roster.store, need.id) or need
    if settled.recipient != need.recipient and not link.roster.store.roles[need.recipient].person:
        told = [each for each in link.mailbox.waiting_for(need.recipient) if need.id in each.cites]
        link.lane(link.mailbox.drop, told)
        raise HandoffError(f"{need.ref} already belongs to {settled.to}. Leave it to them.")
    return ""


def status(link: Link) -> TeamStatus:
    now, parts = link.ledger.now, link.parts
    return {
        "joined": link.state != "alone",
        "state": link.state,
        "problem": link.problem,
        "person": now.person,
        "address": parts.address if parts else "",
        "team": now.graph.removeprefix(PREFIX) if parts else "",
        "share": now.share if parts else "",
        "letter": now.letter,
        "waiting": parts.outbox.count() if parts else 0,
        "skipped": now.skipped if parts else 0,
        "people": _people(link),
    }


def _people(link: Link) -> list[Person]:
    if not (parts := link.parts):
        return []
    store, me = link.roster.store, link.ledger.now.person
    machines = [member.person for member in parts.members.present()]
    online = parts.presence.people | ({me} if link.state == "online" else set())
    running = [store.name_of(role) for role in store.teammates]
    running += [f"{me}/{member.name}" for member in list(link.roster.members.values())]
    return [
        {
            "name": name,
            "machines": machines.count(name),
            "online": name in online,
            "roles": sorted({role for role in running if role.startswith(f"{name}/")}),
        }
        for name in sorted(set(machines))
    ]
