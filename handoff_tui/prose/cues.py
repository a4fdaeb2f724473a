"""Whether words explain something, going by how they are put. The cues are English; a passage in
another language has none, and is ranked by what it is about."""

import re

_REASONS = [
    re.compile(cue, re.IGNORECASE)
    for cue in (
        r"\b(?:because|since|otherwise|therefore|hence|due to|why|reason|in order to|so(?! far))\b",
        r"\b(?:instead|rather than|deliberate|intentional|on purpose|by design|trade-?off)",
        r"\b(?:must|never|always|cannot|can't|shouldn't|should not|don't|do not"
        r"|has to|have to|would)\b",
        r"\b(?:avoid|prevent|ensur|guarante|preserv|protect|keeps?\b|stays?\b|contract|convention)",
        r"\b(?:previously|used to|was|were|no longer)\b",
        r"\b(?:break|broke|silent|regress|race|racy|flak|leak|hangs?\b|hanging|wast|wrong|bug|crash"
        r"|corrupt|conflict|collid|clash|defeat|risk|unsafe|fail|stale|deadlock|mislead|confus"
        r"|slow|expensive|los[et]\b)",
    )
]
_NARRATION = re.compile(
    r"(?:(?:now|next|first|then|also|ok|okay|good|great|and|so|but)\W+){0,2}"
    r"(?:let me|I'll|I will|I'm going to|I (?:also )?need to|want me to|shall I|should I"
    r"|do you want|would you like|say the word|ready (?:to|for|when))\b|(?:now|next) \w",
    re.IGNORECASE,
)
_REPORT = re.compile(
    r"\b(?:done|pass(?:es|ing|ed)?|green|clean|committed|pushed|good|great|perfect|sure|fixed"
    r"|confirmed|summary|got it|right|found it)\b",
    re.IGNORECASE,
)
_LONGEST_REPORT = 45
_EXPLAINS = re.compile(r"\b(?:because|since|so|instead|rather|otherwise|avoid)\b| — |\(", re.I)
_OFFER = re.compile(
    r"\b(?:want me to|shall I|should I|if you(?:'d)? (?:want|rather|prefer|like)|let me know"
    r"|option [A-Z1-9]\b|my (?:read|pick|recommendation)|I'd )|\?|:$",
    re.IGNORECASE,
)
_TURNING = re.compile(
    r"\b(?:revert(?:ed|ing|s)?|no longer|any ?more|previously|(?:was|were) (?:wrong|mistaken)"
    r"|a mistake|reconsider\w*|turn(?:s|ed) out|after all|changed? (?:of plan|my mind|our minds)"
    r"|scratch that|correction|switch(?:ed|ing)? (?:\w+ )?(?:back|from|to)|(?:go|going|went) back"
    r"|roll(?:ed)? back|dropped|abandon\w*|supersede\w*)\b|^(?:actually|no)[,:]",
    re.IGNORECASE,
)
_TASK = re.compile(
    r"(?:(?:please|now|also|ok|okay|I|I've|let's|c(?:an|ould) you)\W+){0,2}(?:add|buil[dt]|wr[io]te"
    r"|fix|creat|ma[kd]e|implement|updat|chang|show|look|check|review|r[ua]n|work|tid[yi]|clean"
    r"|refactor|finish|start|continu|explain|give|help|find)(?:e|e?d)?\b"
    r"[^:;—,.]*(?:\.\S[^:;—,.]*)*\.?",
    re.IGNORECASE,
)
_LONGEST_TASK = 100


def is_bare_task(passage: str) -> bool:
    """Such as "Add a cart page" or "Added a cart page.": the request and its edits say as much."""
    is_task = len(passage) <= _LONGEST_TASK and _TASK.fullmatch(passage)
    return bool(is_task) and not reasons_in(passage)


def reasons_in(passage: str) -> int:
    """How many kinds of cue it has: a cause, a choice, a rule, an aim, a past, a harm."""
    return sum(bool(cue.search(passage)) for cue in _REASONS)


def is_chatter(sentence: str) -> bool:
    """A model's "Let me run the tests." or "All green.", which explains nothing."""
    is_report = len(sentence) <= _LONGEST_REPORT and _REPORT.search(sentence)
    return bool(is_report or _NARRATION.match(sentence)) and not _EXPLAINS.search(sentence)


def is_open(passage: str) -> bool:
    """A question or an offer, which the next turn may well turn down, or only a lead-in."""
    return bool(_OFFER.search(passage) or _NARRATION.match(passage))


def turns_back(passage: str) -> bool:
    """It says that something held or done before is given up."""
    return bool(_TURNING.search(passage))
