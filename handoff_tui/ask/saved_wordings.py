"""The saved questions: how each may be worded, its Cypher, and how a row is put in words."""

from dataclasses import dataclass

from handoff_tui.graph import saved_queries


@dataclass(frozen=True)
class Saved:
    question: str
    """Words in capitals stand for what the person fills in."""
    wordings: str
    cypher: str
    line: str
    nothing: str
    otherwise: str = ""
    """Cypher to try if the first finds nothing."""


_WHICH = "(?:(?:which|what)(?: are)? )?"
_ROLE = r"(?P<role>\S+)"
_CHANGED = "(?:changed|edited|touched|modified)"
_DECISION = "{ref} ({role}): {decision} Reason: {reason}"
_OWES = "{owner} owes {asker} {ref}: {need}"

SAVED = (
    Saved(
        "Which needs are open?",
        f"{_WHICH}(?:(?:open|unresolved|outstanding) needs(?: are there)?"
        "|needs (?:are |remain )?(?:open|unresolved|outstanding))|are there (?:any )?open needs",
        saved_queries.OPEN_NEEDS,
        _OWES,
        "No need is open.",
    ),
    Saved(
        "Who waits on whom?",
        "who (?:waits|is waiting|is blocked)(?: (?:on|for|by) whom?)?",
        saved_queries.WAITING,
        "{role} waits on {waits_on} for {needs}",
        "Nobody waits on anybody.",
    ),
    Saved(
        "What does ROLE owe?",
        rf"(?:what does|who (?:waits|is waiting) (?:on|for)) {_ROLE}(?: owe)?",
        saved_queries.OWED_BY,
        _OWES,
        "That role owes nothing.",
    ),
    Saved(
        "Which needs were closed, and how?",
        f"{_WHICH}(?:(?:closed|resolved) needs|needs (?:were|are) closed)(?: and how)?",
        saved_queries.CLOSED_NEEDS,
        "{ref} ({need}) was {status} by {role}: {how}",
        "No need has been closed.",
    ),
    Saved(
        "Who changed PATH, and why?",
        rf"(?:who(?: has)? {_CHANGED}|why (?:was|did)) (?:file )?(?P<path>\S+)"
        rf"(?: and why| why| change| {_CHANGED})?",
        saved_queries.WHO_CHANGED,
        '{role} changed {path} for {ref} ("{request}"). {decisions}',
        "No edit to that file is recorded.",
    ),
    Saved(
        "What changed today?",
        f"(?:what|(?:which|what) files)(?: has| have| was| were)?(?: been)? {_CHANGED} "
        "(?P<since>today|this week|since yesterday|in last hour)",
        saved_queries.CHANGED_SINCE,
        "{role} changed {path} (edits: {edits})",
        "Nothing changed in that time.",
    ),
    Saved(
        "What did ROLE change?",
        f"(?:what|(?:which|what) files) (?:did|has) {_ROLE} (?:change|edit|touch|{_CHANGED})",
        saved_queries.CHANGED_BY,
        "{role} changed {path} (edits: {edits})",
        "That role has changed nothing.",
    ),
    Saved(
        "Which files did several roles change?",
        f"{_WHICH}(?:shared files|files are shared|files did (?:several|two) roles (?:change|edit)"
        f"|files (?:were|are) {_CHANGED} by (?:several|two|multiple|more than one) roles?)",
        saved_queries.SHARED_FILES,
        "{path} was changed by {roles}",
        "No file was changed by more than one role.",
    ),
    Saved(
        "Which files change most?",
        f"{_WHICH}(?:files (?:change|(?:were |are )?{_CHANGED}) most(?: often)?|busiest files)",
        saved_queries.BUSIEST_FILES,
        "{path} (edits: {edits})",
        "No edit is recorded.",
    ),
    Saved(
        "Which decisions stand?",
        f"{_WHICH}(?:decisions(?: stand| are standing)?|(?:standing|current) decisions)"
        "|what (?:was|has been|did we|have we) decided?",
        saved_queries.STANDING,
        _DECISION,
        "No decision stands.",
    ),
    Saved(
        "What did ROLE decide?",
        f"what (?:did|has) {_ROLE} decided?",
        saved_queries.DECIDED_BY,
        _DECISION,
        "That role has no standing decision.",
    ),
    Saved(
        "What was decided about TOPIC?",
        rf"(?:what (?:was|has been|did we|have we|(?:did|has) {_ROLE}) decided?"
        f"|(?:what is |{_WHICH})(?:standing |current )?decisions?"
        "(?: stands?| are standing| are there| (?:were|was|have been) made| do we have)?)"
        " (?:about|on|for|regarding|concerning) (?P<topic>.+)",
        saved_queries.DECIDED_ABOUT,
        _DECISION,
        "",
        saved_queries.DECIDED_IN_WORDS,
    ),
    Saved(
        "Which decisions were replaced or retracted?",
        f"{_WHICH}decisions (?:were|have been) (?:replaced or retracted|reversed|overturned)",
        saved_queries.CLOSED_DECISIONS,
        "{ref} ({decision}) was {how} by {role}: {why}",
        "No decision was replaced or retracted.",
    ),
    Saved(
        "What are the conventions?",
        f"{_WHICH}(?:our )?conventions(?: are there| stand| apply)?",
        saved_queries.CONVENTIONS,
        "{ref}, for {binds}: {convention}",
        "There is no convention.",
    ),
    Saved(
        "Who is working on what?",
        "who is (?:working(?: on what)?|doing what|here)|what is everyone (?:doing|working on)",
        saved_queries.WORKING,
        "{role} is {state}. {request}",
        "No session is running.",
    ),
    Saved(
        "Who learned what from whom?",
        "who (?:learned|learnt)(?: what)? from whom?",
        saved_queries.LEARNED,
        "{role} learned {decisions} from {learned_from}",
        "No role has learned a decision from another.",
    ),
    Saved(
        "Which messages are undelivered?",
        f"{_WHICH}(?:messages are (?:undelivered|queued)|(?:undelivered|queued) messages)",
        saved_queries.UNDELIVERED,
        "{ref} from {sender} waits for {recipient}: {message}",
        "Every message has been delivered.",
    ),
)
