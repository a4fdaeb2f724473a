"""When two names are one thing's."""

import re

_KEPT = re.compile(r"[^\W_]|[+#]|(?<=\d)\.(?=\d)")  # C is not C++, and v1.2 is not v12
_WORD = re.compile(r"[\s_-]+|(?<=[a-z\d])(?=[A-Z])")
_GENERIC = frozenset({"service", "svc", "microservice", "module", "component", "package", "system"})
_NOT_PLURAL = ("ss", "us", "is", "os", "js", "ws", "https", "ics")
_LONGEST = 200


def entity_key(name: str, longest: int | None = _LONGEST) -> str:
    """What differs only in case and punctuation has one key."""
    return "".join(_KEPT.findall(name.casefold()))[:longest] or name.strip()[:longest]


def entity_stem(name: str) -> str:
    """`Payments`, `payments-service` and `the PaymentService` have one stem."""
    if "/" in name or "." in name:
        return entity_key(name)
    words = [word.casefold() for word in _WORD.split(name) if word]
    if len(words) > 1 and words[0] == "the":
        del words[0]
    if len(words) > 1 and words[-1] in _GENERIC:
        del words[-1]
    is_code = len(words) > 1 and not re.search("[ -]", name)  # getUser is not getUsers
    if words and not is_code:
        words[-1] = _singular(words[-1])
    return entity_key("".join(words)) or entity_key(name)


def _singular(word: str) -> str:
    if len(word) < 4 or not word.endswith("s") or word.endswith(_NOT_PLURAL):
        return word
    if word.endswith("ies") and len(word) > 4:
        return word[:-3] + "y"
    return word[:-2] if word.endswith(("sses", "xes", "shes")) else word[:-1]
