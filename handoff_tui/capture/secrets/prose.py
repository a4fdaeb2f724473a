"""Secrets that people write into sentences."""

import re
from collections.abc import Iterator

from handoff_tui.capture.secrets.values import (
    REDACTED,
    Span,
    is_digest,
    is_filler,
    is_location,
    is_placeholder,
    is_random,
    is_unwordlike,
    words,
)

_NOUN = re.compile(
    r"(?<![a-z\d_./-])(?:(?P<password>pass(?:word|phrase|code|wd|wort)s?|pwd?|kennwort"
    r"|contraseña|mot de passe|senha|wachtwoord|пароль|psk)"
    r"|(?P<number>pin|otp|(?:access|recovery|backup|2fa|mfa|security|door|unlock) codes?)"
    r"|(?P<token>secret|token|(?:api|access|license|licence|signing|master|encryption)[ -]?key"
    r"|credentials?|creds|pat)"
    r"|(?P<login>log(?:ged|ging)?[ -]?(?:in|on)(?:to)?|sign(?:ed)?[ -]?in|authenticate|auth"
    r"|account|user(?:name)?|pass|key|unlock|decrypt))(?![a-z\d_/(\[-]|\.\w)"
    r"|(?P<unspaced>密码|密碼|口令|密钥|パスワード|비밀번호)"
)
_WORD = re.compile(r"""(?<!\w)(["'`])([^\n"'`]{1,120})\1|“([^\n”]{1,120})”|\S{1,400}""")
_UNSPACED_VALUE = re.compile(r"[^\n!-~]{0,6}[:= ]{0,3}([!-~]{5,200})")
_PAIR = re.compile(
    r"(?<![\w/:.@-])[\w.@+-]{2,60}+(?: / |[/:])[\"'`]?([^\s\"'`/]{4,100})(?![^\s\"'`])"
)
_NAMED_AFTER = re.compile(
    r"""(?<!\S)(\S{4,200}) (?:as|is|was|for) (?:(?:the|my|our|your|its|a|an) )?(?:[\w'-]+ ){0,3}$"""
)
_LINKS = words("is was to be now are = : - – — -> => → it's its remains ist es est é use try with")
_NAMES_SOMETHING_ELSE = words(
    "commit sha hash id uuid in at from on branch revision rev version file digest checksum see "
    "by via of line issue ticket pr request session called named since after for"
)
_MOST_WORDS = 12


def find(text: str, lowered: str) -> Iterator[Span]:
    nouns = list(_NOUN.finditer(lowered))
    for index, noun in enumerate(nouns):
        kind = noun.lastgroup or ""
        if kind == "unspaced":
            value = _UNSPACED_VALUE.match(text, noun.end())
            if value and (is_unwordlike(value[1]) or value[1].isdigit()):
                yield value.span(1)
            continue
        # Text crowded with such nouns is read a bounded number of times.
        limit = nouns[index + 3].start() if index + 3 < len(nouns) else len(text)
        limit = min(limit, noun.end() + 600)
        if kind == "login" or noun[0].startswith("cred"):
            yield from _after_user(text, noun.end(), limit)
        yield from _after_noun(text, noun, limit)
        if kind != "login" or noun[0] == "key":
            named = _NAMED_AFTER.search(text, max(0, noun.start() - 160), noun.start())
            if named:
                start, end = _trimmed(text, *named.span(1))
                value = text[start:end]
                if is_unwordlike(value) and (len(value) > 12 or not is_digest(value)):
                    yield start, end


def _after_user(text: str, start: int, limit: int) -> Iterator[Span]:
    """`log in as admin / hunter2`."""
    line = text[start : min(limit, start + 160)].partition("\n")[0]
    for pair in _PAIR.finditer(line):
        first, last = _trimmed(line, *pair.span(1))
        value = line[first:last]
        if len(line[: pair.start()].split()) > 7 or is_location(pair[0]):
            continue
        introduced = line[: pair.start()].endswith((" as ", " with ", ": ", " are ", " is "))
        is_plain = introduced and " / " in pair[0] and not is_placeholder(value)
        if (is_unwordlike(value) and not is_digest(value)) or (is_plain and not is_filler(value)):
            yield start + first, start + last


def _after_noun(text: str, noun: re.Match[str], limit: int) -> Iterator[Span]:
    kind, previous, position = noun.lastgroup, "", noun.end()
    if (
        text[position : position + 1] in ("'", '"', "`", "=", ">", ")", ",", ";")
        and kind != "password"
    ):
        return
    if text[position : position + 1] in ("'", '"', "`", "=", ">") or text.startswith(
        " =", position
    ):
        return  # code, which the rules for assignments read
    for count, word in enumerate(_WORD.finditer(text, position, limit)):
        crossed_line = "\n" in text[position : word.start()]
        if count >= _MOST_WORDS or (crossed_line and previous not in (":", "is")):
            return
        position = word.end()
        quoted = word.lastindex is not None
        start, end = word.span(word.lastindex) if word.lastindex else _trimmed(text, *word.span())
        value = text[start:end]
        linked = previous in _LINKS or count == 0
        if value == REDACTED.strip("[]") or REDACTED in word[0]:
            return
        if kind == "login":
            given = previous in ("with", "using", "is", ":") or (count == 0 and noun[0] == "pass")
            found = given and count < 6 and is_unwordlike(value) and _stands_alone(value, noun[0])
        elif is_digest(value) and not value.isdigit():
            found = linked and len(value) >= (8 if kind == "password" else 16)
        elif is_unwordlike(value) and " " not in value and "=" not in value.rstrip("="):
            found = (
                linked
                or is_random(value)
                or (
                    previous not in _NAMES_SOMETHING_ELSE
                    and (kind == "password" or len(value) >= 12)
                )
            )
        elif value.isdigit():
            found = linked and len(value) >= (4 if kind == "number" else 6) and kind != "token"
        else:
            said = previous in ("is", "to", "was", "now", "it's") or (quoted and count == 0)
            ends = end < word.end() or text[end : end + 1] in ("", "\n")
            found = (
                kind == "password"
                and said
                and count < 7
                and _is_plain_password(value, quoted, ends, previous)
            )
        if found:
            yield start, end
            return
        if word[0].endswith((".", ";")) and count > 0:
            return
        previous = ":" if word[0].endswith(":") else word[0].lower()


def _stands_alone(value: str, noun: str) -> bool:
    """With so weak a hint as `login` or `key`, a host or an id is likelier than a secret."""
    if noun in ("key", "auth"):
        return len(value) >= 16 and bool(re.search(r"[A-Za-z\d]{12}", value))
    if noun in ("user", "username", "account"):
        return bool(re.search(r"[!#$%^&*]", value))
    return not is_digest(value) and not re.search(r"[/:=]", value)


def _is_plain_password(value: str, quoted: bool, ends: bool, previous: str) -> bool:
    if len(value) < 4 or is_placeholder(value) or is_location(value) or is_filler(value):
        return False
    if re.search(r"[_(\[.]", value) or value.isupper():
        return False
    if quoted:
        return not re.search(r"(?i)password|must|invalid|required", value)
    if value.count("-") >= 2:
        return not any(is_filler(part) for part in value.split("-") if len(part) < 4)
    return ends and value.isalpha() and len(value) >= 6 and (previous != "to" or value[-1] != "s")


def _trimmed(text: str, start: int, end: int) -> Span:
    """Without the punctuation and markup of the sentence around it."""
    word = text[start:end]
    opened = word.lstrip("(\"'`*“‘")
    closed = opened.rstrip(".,;:?)\"'`*”’")
    if closed.rstrip("!").isalpha() and closed.islower():
        closed = closed.rstrip("!")
    start += len(word) - len(opened)
    return start, start + len(closed)
