"""One connection to the team's FalkorDB. Whatever goes wrong is a `LinkError` that names it."""

import contextlib
import os
import random
import time
from collections.abc import Callable, Iterator, Sequence
from typing import Any, NamedTuple
from urllib.parse import parse_qs, parse_qsl, urlencode, urlsplit

import redis
from falkordb import FalkorDB
from redis.backoff import NoBackoff
from redis.retry import Retry

from handoff_tui.database.query_copies import clear_query_copies
from handoff_tui.errors import HandoffError
from handoff_tui.events import now
from handoff_tui.graph import team_log
from handoff_tui.team.changes import FORGOTTEN, LONGEST, Member, Outgoing, Ring, read_change
from handoff_tui.text import one_line

PAGE = 500
_SILENCE_SECONDS = 15
_BUSY_TRIES = 40
_SKEW_THAT_MATTERS = 5_000
_FORM = "Write it like rediss://NAME@host:6379, with any / # ? in a password percent-encoded."


class LinkError(HandoffError):
    pass


class WrongPassword(LinkError):
    pass


class Page(NamedTuple):
    head: int
    """The place of the log's last change."""
    rows: list[tuple[int, str, object]]
    """Place, stamp and body, from the place that was asked for."""


def address_of(url: str) -> str:
    """Without the user, the password or any option."""
    try:
        parts = urlsplit(url)
        if parts.scheme in ("redis", "rediss") and parts.hostname and "@" not in parts.path:
            return f"{parts.hostname}:{parts.port or 6379}"
    except ValueError:
        pass
    raise LinkError(f"That is not the address of a server. {_FORM}")


class Server:
    def __init__(self, url: str, graph: str) -> None:
        self.address, self._url, self._name = address_of(url), url, graph
        self.is_polled = False
        """This user may not publish or subscribe, so hubs have to ask what is new."""
        self.skew = 0
        """How far the server's clock is ahead of ours. Shared times are by the server's."""
        for file in parse_qs(urlsplit(url).query).get("ssl_ca_certs", []):
            if not os.path.isfile(file):
                raise LinkError(f"There is no certificate file {file}. Correct ssl_ca_certs.")
        options: dict[str, Any] = {"socket_timeout": _SILENCE_SECONDS, "socket_connect_timeout": 5}
        with self._explained():
            try:
                client = FalkorDB.from_url(url, retry=Retry(NoBackoff(), 0), **options)
            except (ValueError, TypeError) as error:
                raise LinkError(f"The address has an option that is not known. {_FORM}") from error
        self._redis: Any = client.connection
        self._client, self._graph = client, client.select_graph(graph)

    def close(self) -> None:
        self._redis.close()
        if pool := getattr(self._redis, "connection_pool", None):
            pool.disconnect()

    def check(self) -> None:
        """That it is FalkorDB, lets this user in, and keeps strangers out. It writes nothing."""
        self.read(0, 0)
        if (bare := _without_login(self._url)) == self._url:
            return
        try:
            with contextlib.closing(Server(bare, self._name)) as stranger:
                stranger.read(0, 0)
        except LinkError:
            return
        raise LinkError(
            f"The server at {self.address} also answers with no password, so nothing was shared. "
            "Have its administrator put `user default off` in its aclfile; docs/teams.md has one."
        )

    def members_of(self, graph: str) -> list[Sequence[str]]:
        """The remotes of each machine that has joined that team."""
        with self._explained():
            try:
                rows = self._client.select_graph(graph).ro_query(team_log.MEMBERS).result_set
            except redis.ResponseError:  # there is no such team, or it is not this user's
                return []
        return [each.remotes for each in map(read_change, rows[0][0]) if isinstance(each, Member)]

    def prepare(self) -> None:
        """A label needs its index before its first write, or two hubs could each make a head."""
        for statement in team_log.INDEXES:
            self._query(statement, harmless="already indexed")
        self._query(team_log.BEGIN)

    def append(self, changes: Sequence[Outgoing]) -> Ring | None:
        """What the log gained; None if it is gone."""
        stamp, blank = os.urandom(8).hex(), [c.blanks for c in changes if c.blanks]
        each_once = {c.id: c for c in changes}.values()
        rows = self._query(
            team_log.BLANK_AND_APPEND if blank else team_log.APPEND,
            rows=[[c.id, c.target, c.body, place] for place, c in enumerate(each_once)],
            stamp=stamp,
            blank=blank,
            forgotten=FORGOTTEN,
        )
        if not rows:
            return None
        (start, previous, new), bodies = rows[0], {c.id: c.body for c in changes}
        with self._explained():
            gained = [bodies[key] for key in new]
            stamp = stamp if new else previous
            return Ring(start=start, previous=previous, stamp=stamp, count=len(new), bodies=gained)

    def read(self, after: int, most: int = PAGE) -> Page | None:
        """None if there is no log."""
        asked = now()
        rows = self._query(
            team_log.READ, "empty key", after=after, through=after + most, longest=LONGEST
        )
        if not rows:
            return None
        head, clock, found = rows[0]
        if not isinstance(head, int):
            raise LinkError(
                f"The graph {self._name} is damaged. Delete it; the hubs fill it again."
            )
        if now() - asked < _SKEW_THAT_MATTERS:
            skew = clock - (asked + now()) // 2
            self.skew = skew if abs(skew) > _SKEW_THAT_MATTERS else 0
        return Page(head, [(int(seq), str(stamp or ""), body) for seq, stamp, body in found])

    def next_after(self, place: int) -> int:
        return int(self._query(team_log.NEXT_AFTER, after=place)[0][0] or 0)

    def publish(self, message: str) -> None:
        with self._explained(), self._unless_forbidden():
            if not self.is_polled:
                self._redis.publish(self._name, message)

    def swap_leases(self, machine: str, body: str, seconds: float) -> list[str]:
        rows = self._query(team_log.SWAP_LEASES, machine=machine, body=body, life=seconds * 1000)
        return list(map(str, rows[0][0]))

    def subscribe(self) -> Callable[[], Iterator[str]]:
        """The messages from now on. Our own lease is among them, so silence is a failure."""
        with self._explained(), self._unless_forbidden():
            channel = self._redis.pubsub()
            channel.subscribe(self._name)
            channel.get_message(timeout=_SILENCE_SECONDS)

        def messages() -> Iterator[str]:
            with self._explained(), channel:
                while not self.is_polled:
                    with contextlib.suppress(UnicodeDecodeError):
                        if message := channel.get_message(timeout=_SILENCE_SECONDS):
                            yield str(message["data"])
                        elif not self.is_polled:
                            raise redis.TimeoutError("it has fallen silent")

        return messages

    def purge(self) -> bool:
        """Have it drop forgotten text from its files, if this user may ask for that.

        Returns whether its copies of queries are gone.
        """
        with self._explained():
            is_clear = clear_query_copies(self._redis, self._graph)
            for command in (("BGREWRITEAOF",), ("BGSAVE", "SCHEDULE")):
                with contextlib.suppress(redis.ResponseError):
                    self._redis.execute_command(*command)
        return is_clear

    @contextlib.contextmanager
    def _unless_forbidden(self) -> Iterator[None]:
        try:
            yield
        except redis.ResponseError:
            self.is_polled = True

    def _query(self, cypher: str, /, harmless: str = "", **given: Any) -> list[list[Any]]:
        run = self._graph.ro_query if cypher == team_log.READ else self._graph.query
        with self._explained():
            for tries in range(1, _BUSY_TRIES + 1):
                try:
                    return list(run(cypher, given).result_set or [])
                except redis.ResponseError as error:
                    if harmless and harmless in str(error):
                        break
                    if "Max pending queries" not in str(error) or tries == _BUSY_TRIES:
                        raise
                    time.sleep(random.uniform(0, 0.01 * tries))
        return []

    @contextlib.contextmanager
    def _explained(self) -> Iterator[None]:
        server = f"The team's server at {self.address}"
        try:
            yield
        except redis.AuthenticationError as error:
            raise WrongPassword(
                f"{server} refused the user name or password. "
                "Run `handoff team join` with the right one."
            ) from error
        except redis.exceptions.NoPermissionError as error:
            raise LinkError(
                f"{server} does not give this user enough rights: {one_line(str(error), 150)}. "
                "docs/teams.md has the rule for its administrator."
            ) from error
        except redis.OutOfMemoryError as error:
            raise LinkError(f"{server} is out of memory. Have its `maxmemory` raised.") from error
        except redis.ResponseError as error:
            if "unknown command" in str(error):
                raise LinkError(f"{server} is Redis without FalkorDB. Name another.") from error
            said = one_line(str(error).partition("errCtx")[0], 150)
            raise LinkError(f"{server} refused a request: {said}. See its log.") from error
        # The client raises the last two on a connection that another thread has closed.
        except (redis.RedisError, OSError, ValueError, AttributeError) as error:
            raise LinkError(_unreachable(self.address, one_line(str(error), 250))) from error


def _without_login(url: str) -> str:
    parts = urlsplit(url)
    options = parse_qsl(parts.query)
    kept = [(name, value) for name, value in options if name not in ("username", "password")]
    if "@" not in parts.netloc and kept == options:
        return url
    return parts._replace(netloc=parts.netloc.rpartition("@")[2], query=urlencode(kept)).geturl()


def _unreachable(address: str, said: str) -> str:
    if "CERTIFICATE" in said or "X509" in said:
        return (
            f"The certificate of {address} is not trusted: {said} Use the name that it was issued "
            "for, and for a private authority add ?ssl_ca_certs=/path/to/ca.pem to the address."
        )
    return (
        f"Cannot reach the team's server at {address}: {said} Check the address, "
        "and that it starts with rediss:// if the server uses TLS and redis:// if not."
    )
