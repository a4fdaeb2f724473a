"""Secrets that people write into sentences."""

import re
from collections.abc import Iterator

from handoff_tui.redaction.values import (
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
    r"|contrase[ñn]a|clave|mot de passe|mdp|senha|wachtwoord|парол[ья]\w{0,2}|psk|has[łl][oa]|heslo"
    r"|lösenord(?:et)?|passord(?:et)?|adgangskoden?|salasana|jelsz[óa]\w{0,2}|şifre\w{0,4}"
    r"|parola|lozinka|geslo|κωδικός|mật khẩu|kata sandi|סיסמה|كلمة (?:المرور|السر)|पासवर्ड)"
    r"|(?P<number>pin|otp|(?:access|recovery|backup|2fa|mfa|security|door|unlock) codes?)"
    r"|(?P<token>secret|token|(?:api|access|license|licence|signing|master|encryption)[ -]?key"
    r"|credentials?|creds|pat|zugangsdaten|schlüssel|jeton|clé|chave|chiave|ключ|токен)"
    r"|(?P<login>log(?:ged|ging|s)?[ -]?(?:in|on)(?:to)?|sign(?:ed)?[ -]?in|authenticates?|auth"
    r"|account|user(?:name)?|pass|key|unlocks?|(?:en|de)crypt(?:ed)?|protected|locked|root|admin"
    r"|get in(?:to)?))(?:['’]s)?(?![a-z\d_/(\[-]|\.\w)"
    r"|(?P<unspaced>密码|密碼|口令|密钥|令牌|パスワード|トークン|비밀번호|암호|토큰|รหัสผ่าน)"
)
_WORD = re.compile(r"""(?<!\w)(["'`])([^\n"'`]{1,120})\1|“([^\n”]{1,120})”|\S{1,400}""")
_UNSPACED_VALUE = re.compile(r"[^\n!-~]{0,6}[:= ]{0,3}([!-~]{5,200})")
_PAIR = re.compile(
    r"(?<![\w/:.@-])[\w.@+-]{2,60}+(?: / |[/:])[\"'`]?([^\s\"'`/]{4,100}+)(?![^\s\"'`])"
)
_INTRODUCES_NOUN = re.compile(r"\b(?:as|is|was|for|into|that's|it's) (?:[\w'-]+ ){0,4}$")
_AFTER_USER = re.compile(r"(?i)\b(?:user|username|as) \S+(?: and|,) $")
_ASIDE = re.compile(r", (\w{20,39}+)(?=[,.]|$)")  # shorter than a commit's hash
_CLAUSE = re.compile(r", [a-z']+ [a-z':]+ ")
_MOVED = re.compile(r"(?i)\b(?:move|send|pass|add|write|copy|forward)\w{0,3} (?:\w+ ){0,2}$")
_PHRASE = re.compile(r"[a-z]{3,12}(?: [a-z]{3,12}){2,23}(?![^\n.,;])")
_LINKS = words(
    "is was to be now are = : - – — -> => → it's its remains ist es est é use try with and "
    "became becomes lautet è är er jest là"
)
_NAMES_SOMETHING_ELSE = words(
    "commit sha hash id uuid in at from on branch revision rev version file digest checksum see "
    "by via of line issue ticket pr request session called named since after for"
)
_MOST_WORDS = 14


def find(text: str, lowered: str) -> Iterator[Span]:
    nouns = list(_NOUN.finditer(lowered))
    for index, noun in enumerate(nouns):
        if noun.lastgroup == "unspaced":
            value = _UNSPACED_VALUE.match(text, noun.end())
            if value and (is_unwordlike(value[1]) or value[1].isdigit()):
                yield value.span(1)
            continue
        # Text crowded with such nouns is read a bounded number of times.
        limit = nouns[index + 4].start() if index + 4 < len(nouns) else len(text)
        limit = min(limit, noun.end() + 600)
        if noun.lastgroup == "login" or noun[0].startswith("cred"):
            yield from _after_user(text, noun.end(), limit)
        if noun.lastgroup != "login" or noun[0] == "key":
            yield from _before_noun(text, noun)
        yield from _after_noun(text, noun, limit)


def _before_noun(text: str, noun: re.Match[str]) -> Iterator[Span]:
    """`use hunter2 as the password`: the nearest candidate earlier in the same sentence."""
    sentence = text[max(0, noun.start() - 200) : noun.start()]
    opening = max(sentence.rfind(mark) for mark in (". ", "\n", "; ")) + 1
    if not _INTRODUCES_NOUN.search(sentence[-40:]):
        return
    earlier = list(_WORD.finditer(text, noun.start() - len(sentence) + opening, noun.start()))
    for word in reversed(earlier[-10:]):
        start, end = _trimmed(text, *word.span())
        value, previous = text[start:end], text[max(0, start - 12) : start].lower().split()[-1:]
        if REDACTED in word[0]:
            return
        if _NAMES_SOMETHING_ELSE.intersection(previous) or re.search(r"[ =/:]", value):
            continue
        shortest = 16 if is_digest(value) else 7 if noun["password"] else 10
        if len(value) >= shortest and is_unwordlike(value):
            # A digest that opens the sentence is its subject, and most likely a commit.
            if previous or not is_digest(value) or text.startswith(" is ", end):
                yield start, end
            return


def _after_user(text: str, start: int, limit: int) -> Iterator[Span]:
    """`log in as admin / hunter2`."""
    line = text[start : min(limit, start + 160)].partition("\n")[0]
    for pair in _PAIR.finditer(line):
        first, last = _trimmed(line, *pair.span(1))
        value, lead = line[first:last], line[: pair.start()]
        if len(lead.split()) > 7 or is_location(pair[0]):
            continue
        introduced = lead.endswith((" as ", " with ", ": ", " are ", " is "))
        is_plain = introduced and " / " in pair[0] and not is_placeholder(value)
        if (is_unwordlike(value) and not is_digest(value)) or (is_plain and not is_filler(value)):
            yield start + first, start + last


def _after_noun(text: str, noun: re.Match[str], limit: int) -> Iterator[Span]:
    position, previous = noun.end(), "is" if noun[0].endswith(("'s", "’s")) else ""
    code = ("'", '"', "`", "=", ">", " =") + (() if noun["password"] else (")", ",", ";"))
    if noun.lastgroup == "token" or noun[0] == "key":
        aside = _ASIDE.match(text, position)
        if aside and (is_random(aside[1]) or is_digest(aside[1])):
            yield aside.span(1)
    is_clause = _CLAUSE.match(text, position) is not None
    if (text.startswith(code, position) and not is_clause) or text.endswith(
        "--- ", 0, noun.start()
    ):
        return  # the rules for assignments read code; `--- PASS` is a test's verdict
    for count, word in enumerate(_WORD.finditer(text, position, limit)):
        crossed_line = "\n" in text[position : word.start()]
        if count >= _MOST_WORDS or (crossed_line and previous not in (":", "is")):
            return
        position = word.end()
        start, end = word.span(word.lastindex) if word.lastindex else _trimmed(text, *word.span())
        if REDACTED in word[0]:
            pass
        elif _is_secret(text[start:end], noun, previous, count):
            yield start, end
        elif noun["password"] and count < 7 and (span := _plain(text, noun, word, previous)):
            yield span
        if word[0].endswith((".", ";")) and count > 0:
            return
        previous = ":" if word[0].endswith(":") else word[0].lower()


def _is_secret(value: str, noun: re.Match[str], previous: str, count: int) -> bool:
    kind = noun.lastgroup
    linked = previous in _LINKS or count == 0
    if value.isdigit() or (kind == "number" and re.fullmatch(r"\d+(?:-\d+)+", value)):
        shortest = {"number": 4, "password": 6}.get(kind or "", 16)
        return linked and previous not in ("and", "with") and len(value) >= shortest
    if noun[0] == "pin" and previous not in ("is", ":", "="):
        return False  # as in "pin React18@latest"
    if " " in value or "=" in value.rstrip("=") or not is_unwordlike(value):
        return False
    if kind == "login":
        given = previous in ("with", "using", "use", "try", "is", ":", "and", "/")
        given = given or (count == 0 and noun[0] in ("pass", "login", "key"))
        return given and count < 7 and _stands_alone(value, noun[0], previous)
    if is_digest(value):
        return linked and len(value) >= (8 if kind == "password" else 16)
    if linked or is_random(value) or (kind, previous, count) == ("password", "from", 1):
        return True
    return previous not in _NAMES_SOMETHING_ELSE and (kind == "password" or len(value) >= 12)


def _stands_alone(value: str, noun: str, previous: str) -> bool:
    """With so weak a hint as `login` or `key`, a host or an id is likelier than a secret."""
    if noun in ("key", "auth"):
        return len(value) >= 16 and bool(re.search(r"[A-Za-z\d]{12}", value))
    if noun in ("user", "username", "account", "root", "admin"):
        return previous in ("and", "/", "with") and not is_digest(value) and "/" not in value
    return (len(value) == 32 or not is_digest(value)) and not re.search(r"[/:=]", value)


def _plain(text: str, noun: re.Match[str], word: re.Match[str], previous: str) -> Span | None:
    """A password made of ordinary words, which only its place in the sentence gives away."""
    quoted = word.lastindex is not None
    start, end = word.span(word.lastindex) if word.lastindex else _trimmed(text, *word.span())
    value = text[start:end]
    listed = not previous and _AFTER_USER.search(text, max(0, noun.start() - 60), noun.start())
    said = previous in ("is", "to", "was", "now", "it's") or (not previous and (quoted or listed))
    if previous == "to" and _MOVED.search(text, max(0, noun.start() - 40), noun.start()):
        return None
    if not said or len(value) < 4 or is_placeholder(value) or is_location(value):
        return None
    phrase = _PHRASE.match(text, start) if noun[0] == "passphrase" else None
    if phrase and sum(map(is_filler, phrase[0].split())) * 3 < len(phrase[0].split()):
        return phrase.span()
    if is_filler(value) or re.search(r"[_(\[.]", value) or value.isupper():
        return None
    if quoted:
        found = not re.search(r"(?i)password|must|invalid|required", value)
    elif value.count("-") >= 2:
        found = not any(is_filler(part) for part in value.split("-") if len(part) < 4)
    else:
        ends = end < word.end() or text[end : end + 1] in ("", "\n")
        found = (
            ends and value.isalpha() and len(value) >= 6 and (previous, value[-1]) != ("to", "s")
        )
    return (start, end) if found else None


def _trimmed(text: str, start: int, end: int) -> Span:
    """Without the punctuation and markup of the sentence around it."""
    word = text[start:end]
    opened = word.lstrip("(\"'`*“‘")
    closed = opened.rstrip(".,;:?)\"'`*”’")
    if closed.rstrip("!").isalpha() and closed.islower():
        closed = closed.rstrip("!")
    start += len(word) - len(opened)
    return start, start + len(closed)
