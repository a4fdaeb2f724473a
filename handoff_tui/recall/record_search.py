"""Search over all records: gather candidates from both indexes, rank them, hop along the graph."""

from dataclasses import dataclass

import numpy as np

from handoff_tui.graph import reads, search_reads
from handoff_tui.graph.search_reads import Filter
from handoff_tui.graph.store import Store
from handoff_tui.prose.terms import STOP_WORDS, stem, words
from handoff_tui.recall import documents, linking, typos
from handoff_tui.recall.embeddings import Embedder
from handoff_tui.recall.indexing import as_parameter
from handoff_tui.recall.search_scores import NEAREST, NEIGHBOURS, Pool, Table, Term
from handoff_tui.records import Passage, Record

# These bounds are what keeps a query's cost the same in any size of graph.
_MOST_TERMS = 32
_MOST_CORRECTED = 4
_HOLDERS_PER_TERM = 400
_SHORTLIST = 120
_HOPS_FROM = 10

_TRUST_BY_TYPOS = {1: 0.7, 2: 0.4}
_LINKED_SHARE = 0.7
_STANDING = 1.1
_CLOSED = 0.8
_MACHINE_MADE = 0.6


@dataclass(frozen=True)
class Hit:
    record: Record
    score: float
    passages: tuple[Passage, ...] = ()
    """What was said in its turn that matches."""


def search(
    store: Store, embedder: Embedder | None, query: str, limit: int, only: Filter
) -> list[Hit]:
    """The best records first. Without an embedder it goes by words alone."""
    terms, guessed = _terms(store, query, only)
    vector = None
    if embedder and any(map(str.isalnum, query)):
        vector = as_parameter(embedder.embed([guessed])[0])
    pool = _gather(store, terms, vector, limit, only)
    scores = pool.scores()
    best = [row for row in np.argsort(-scores)[: limit + _HOPS_FROM] if scores[row] > 0]
    by_node = {int(pool.node[row]): float(scores[row]) for row in best}
    found = search_reads.records_at(store, list(by_node))
    hits = {r.seq: Hit(r, by_node[node] * _weight(r)) for node, r in found.items()}
    _through_entities(store, query, hits, only)
    _hop(store, hits, only)
    ranked = sorted(hits.values(), key=lambda hit: (-hit.score, -hit.record.at))
    return [hit for hit in ranked if hit.record.text][:limit]


def _terms(store: Store, query: str, only: Filter) -> tuple[list[Term], str]:
    """The query's terms, and the query with its typos put right."""
    written = {stem(word): word for word in words(query) if word not in STOP_WORDS}
    wanted = dict.fromkeys([*documents.date_terms(query), *written])
    terms = {text: _term(store, text, only) for text in list(wanted)[:_MOST_TERMS]}
    unknown = [written[t] for t, term in terms.items() if not term.frequency and t in written]
    guessed = query
    for word in unknown[:_MOST_CORRECTED]:
        if only != Filter() and search_reads.with_term(store, stem(word), Filter(), 1)[0]:
            continue  # it is spelt right, and the filter excludes it
        guesses, slips = typos.corrections(store, word, alone=len(written) <= 2)
        for text in sorted({stem(guess) for guess in guesses} - set(terms)):
            terms[text] = _term(store, text, only, _TRUST_BY_TYPOS[slips])
        if guesses and slips == 1:
            del terms[stem(word)]
        if guesses and len(written) <= 3:
            guessed += f" {guesses[0]}"
    return list(terms.values()), guessed


def _term(store: Store, text: str, only: Filter, trust: float = 1.0) -> Term:
    cards, mean_seq = search_reads.with_term(store, text, only, _HOLDERS_PER_TERM)
    holders = _table(cards)
    frequency = float(len(holders))
    if frequency == _HOLDERS_PER_TERM:
        # The index gives the oldest first, so how far they reach tells how many there are.
        frequency *= max(store.seq / (2 * mean_seq), 1)
    return Term(text, holders, frequency, trust)


def _gather(
    store: Store, terms: list[Term], vector: list[float] | None, limit: int, only: Filter
) -> Pool:
    sizes = store.seq, int(store.meta.get("gists", 0))
    found = search_reads.nearest(store, vector, only, max(NEAREST, limit)) if vector else ""
    nearest, others = _table(found), []
    common = [n for n, term in enumerate(terms) if len(term.holders) == _HOLDERS_PER_TERM]
    if len(common) > 1:
        rarest = sorted((terms[n] for n in common), key=lambda term: term.frequency)
        others.append(_table(search_reads.with_all(store, [t.text for t in rarest], only, NEAREST)))
    pool = Pool(terms, nearest, others, *sizes)
    best = np.argsort(-pool.scores())[: _SHORTLIST + limit]

    leading = pool.place[best[pool.is_prompt[best]][: 2 * _HOPS_FROM]]
    if places := np.setdiff1d(np.add.outer(leading, NEIGHBOURS), pool.place).tolist():
        others.append(_table(search_reads.at_places(store, places, only)))
    shortlist = np.unique(np.concatenate([pool.node[best], *(t[:, 0] for t in (nearest, *others))]))
    pool = Pool(terms, nearest, others, *sizes)
    if common:
        nodes, texts = shortlist.astype(int).tolist(), [terms[n].text for n in common]
        table = _table(search_reads.strengths(store, nodes, texts), 3 + len(common))
        pool.strength[pool.rows_of(table)[:, None], common] = table[:, 3:]
    sessions = np.unique(
        pool.sessions[pool.session[pool.rows_of(shortlist[:, None].astype(float))]]
    )
    pool.learn_gists(_table(search_reads.gists(store, sessions.tolist(), vector), 3))
    return pool


def _through_entities(store: Store, query: str, hits: dict[int, Hit], only: Filter) -> None:
    """Records that use another name for a thing in the query, or are one standing fact away."""
    share = _LINKED_SHARE * max((hit.score for hit in hits.values()), default=1.0)
    for record in linking.reached_from(store, query):
        is_better = record.seq not in hits or hits[record.seq].score < share * _weight(record)
        if is_better and (only == Filter() or search_reads.admits(store, only, record)):
            hits[record.seq] = Hit(record, share * _weight(record))


def _hop(store: Store, hits: dict[int, Hit], only: Filter) -> None:
    """A hit brings what it led to or came from, and a replaced decision what stands instead."""
    leading = sorted(hits, key=lambda seq: -hits[seq].score)[:_HOPS_FROM]
    offers = [
        Hit(record, hits[seq].score * _LINKED_SHARE * _weight(record))
        for seq, record in search_reads.linked(store, leading, only)
    ]
    for hit in hits.values():
        successor = reads.successor(store, hit.record)
        if successor and not successor.closed and search_reads.admits(store, only, successor):
            offers.append(Hit(successor, hit.score / _CLOSED))
    for offer in offers:
        if offer.record.seq not in hits or offer.score > hits[offer.record.seq].score:
            hits[offer.record.seq] = offer


def _weight(record: Record) -> float:
    if record.closed:
        return _CLOSED
    if record.is_automatic:
        return _MACHINE_MADE
    return _STANDING if record.kind in ("decision", "need") else 1.0


def _table(numbers: str, width: int = 4) -> Table:
    return np.array(numbers.split(), float).reshape(-1, width)
