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
    r"|(?P<number>pin|otp|(?:access|recovery|backup|2fa|mfa|security|door|unlock"
    r"|alarm|gate|one-time|verification) codes?"
    r"|code (?:for|to) the (?:alarm|door|safe|gate|lock|vault))"
    r"|(?P<token>secret|token|(?:api|access|license|licence|signing|master|encryption)[ -]?key"
    r"|credentials?|creds|pat|zugangsdaten|schlüssel|jeton|clé|chave|chiave|ключ|токен)"
    r"|(?P<login>log(?:ged|ging|s)?[ -]?(?:in|on)(?:to)?|sign(?:ed)?[ -]?in|authenticates?|auth"
    r"|account|user(?:name)?|pass|key|unlocks?|(?:en|de)crypt(?:ed)?|protected|locked|root|admin"
    r"|1password|bitwarden|lastpass|keepass|combination|secret word"
    r"|get in(?:to)?))(?:['’]s)?(?![a-z\d_/(\[-]|\.\w)"
    r"|(?P<unspaced>密码|密碼|口令|密钥|令牌|パスワード|トークン|비밀번호|암호|토큰|รหัสผ่าน)"
)
_WORD = re.compile(r"""(?<!\w)(["'`])([^\n"'`]{1,120})\1|“([^\n”]{1,120})”|\S{1,400}""")
_UNSPACED_VALUE = re.compile(r"[^\n!-~]{0,6}[:= ]{0,3}([!-~]{5,200})")
_PAIR = re.compile(
    r"(?<![\w/:.@-])[\w.@+-]{2,60}+(?: / |[/:])[\"'`]?([^\s\"'`/]{4,100}+)(?![^\s\"'`])"
)
_SPACED_PAIR = re.compile(
    r"(?:(?<=[a-z\d]) / (?=[A-Za-z]{3,20}\d{2,6}[!@#$%&*](?!\S))|(?<![\w/.-])(?:admin|root) ?/ ?"
    r"(?=[^\s/]*[A-Z!@#]))([^\s/\"'`,]{6,60})(?<!\.)(?![^\s.,])"
)
_LOCK = re.compile(
    r"\b(?:sudo|wi-?fi|wlan|vpn|(?:un)?lock(?:ed|s)?|keystore|vault|router|reset it|needs auth"
    r"|bastion|wrong password|(?:it|when) (?:asks|prompts))\b"
)
_CHOSEN = re.compile(
    r"(?<=[ \n])(?:[A-Za-z]{1,20}\d{1,2}[a-z]{2,20}[A-Za-z\d-]{0,20}"
    r"|[A-Za-z]{1,9}\d{1,2}[a-z]{1,9}[A-Z][a-z]{2,20}"
    r"|[A-Za-z]{4,20}(?:-[A-Z][a-z]{2,20}-)?\d{2,4})[!#$]?(?=[ ,\n]|\.?$|\. )"
)
_INTRODUCES_NOUN = re.compile(r"\b(?:as|is|was|for|into|that's|it's) (?:[\w'-]+ ){0,4}$")
_AFTER_USER = re.compile(r"(?i)\b(?:user|username|as) (?:is )?\S+(?: and|,) (?:its |the )?$")
_ASIDE = re.compile(r", (\w{20,39}+)(?=[,.]|$)")  # shorter than a commit's hash
_CLAUSE = re.compile(r", [a-z']+ [a-z':]+ ")
_MOVED = re.compile(r"(?i)\b(?:move|send|pass|add|write|copy|forward)\w{0,3} (?:\w+ ){0,2}$")
_PHRASE = re.compile(r"[a-z]{3,12}(?: [a-z]{3,12}){2,23}(?![^\n.,;])")
_JOINED_WORDS = re.compile(r"[A-Z][a-z]{2,}(?:[._+-][A-Z][a-z]{2,}){2,}")
_GROUPS_OF_FOUR = re.compile(r"[a-z]{4}(?:[ -][a-z]{4}){3}\b")  # as app passwords are given out
_WORD_AND_NUMBER = re.compile(r"(?:[A-Z][a-z]+ ){1,3}\d{2,4}[!#$]")
_SAID = ("is", "to", "be", "was", "now", "it's")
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
    for pair in _SPACED_PAIR.finditer(text):
        if is_unwordlike(pair[1]) and not is_digest(pair[1]):
            yield pair.span(1)
    for lock in _LOCK.finditer(lowered):
        yield from _chosen_words(text, lock)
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


def _chosen_words(text: str, lock: re.Match[str]) -> Iterator[Span]:
    """`the zip is locked, bananas4ever opens it`: a word with digits, in a sentence of a lock."""
    before = re.split(r"\n|\. ", text[max(lock.start() - 60, 0) : lock.start()])[-1]
    after = re.split(r"\n|\. ", text[lock.start() : lock.end() + 60])[0]
    is_sentence = re.search(r" (?:is|the|to|for|use|it) ", before + after)
    if is_sentence and not re.search(r"[=(){}`/_|]", before + after):
        for word in _CHOSEN.finditer(f" {before}{after}"):
            if len(word[0]) >= 8 and is_unwordlike(word[0]) and not is_digest(word[0]):
                start = lock.start() - len(before) + word.start() - 1
                yield start, start + len(word[0])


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
    stands_alone = noun["password"] and text[max(noun.start() - 1, 0) : noun.start()] in "\n"
    for count, word in enumerate(_WORD.finditer(text, position, limit)):
        crossed_line = "\n" in text[position : word.start()]
        is_heading = stands_alone and count == 0  # with its value on the next line
        if count >= _MOST_WORDS or (
            crossed_line and previous not in (":", "is") and not is_heading
        ):
            return
        position = word.end()
        start, end = word.span(word.lastindex) if word.lastindex else _trimmed(text, *word.span())
        if REDACTED in word[0]:
            pass
        elif _is_secret(text[start:end], noun, previous, count):
            yield start, end
        elif noun["password"] and count < 7 and (span := _plain(text, noun, word, previous)):
            yield span
        if (word[0].endswith((".", ";")) and count > 0) or word[0] == "{{":
            return
        previous = ":" if word[0].endswith(":") else word[0].lower()


def _is_secret(value: str, noun: re.Match[str], previous: str, count: int) -> bool:
    kind = noun.lastgroup
    linked = previous in _LINKS or count == 0 or (count == 1 and previous.endswith(")"))
    if kind == "password" and previous in _SAID and _JOINED_WORDS.fullmatch(value):
        return True
    if value.isdigit() or (kind == "number" and re.fullmatch(r"[\d#*]+(?:-\d+)*", value)):
        shortest = {"number": 4, "password": 6}.get(kind or "", 16)
        linked = linked or (kind == "password" and previous.endswith(",") and len(value) > 7)
        return linked and previous not in ("and", "with") and len(value) >= shortest
    if noun[0] == "pin" and previous not in ("is", ":", "="):
        return False  # as in "pin React18@latest"
    if " " in value or "=" in value.rstrip("=") or not is_unwordlike(value):
        return False
    if kind == "login":
        given = previous in ("with", "using", "use", "try", "is", ":", "and", "/")
        given = given or (count == 0 and noun[0] in ("pass", "login", "key", "auth"))
        given = given or (noun[0] == "pass" and previous in _SAID and previous != "to")
        return given and count < 7 and _stands_alone(value, noun[0], previous)
    if is_digest(value):
        linked = linked or (previous == "here" and len(value) != 40)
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
    said = (previous in _SAID and previous != "be") or (not previous and (quoted or listed))
    # The rules for assignments know only English names.
    said = said or (previous in (":", "es", "est", "ist") and not noun[0].startswith("p"))
    if previous == "to" and _MOVED.search(text, max(0, noun.start() - 40), noun.start()):
        return None
    if not said or len(value) < 4 or is_placeholder(value) or is_location(value):
        return None
    if dated := _WORD_AND_NUMBER.match(text, start):
        return dated.span()
    phrase = (_PHRASE if noun[0] == "passphrase" else _GROUPS_OF_FOUR).match(text, start)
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
