"""Whether a name announces a secret, and whether a value looks like one."""

import re
from functools import lru_cache
from itertools import pairwise
from typing import Literal

REDACTED = "[redacted]"

Span = tuple[int, int]
Announces = Literal["password", "token", "maybe", "nothing"]
"""A password can be any word; a token is no plain word; a maybe has to look random."""


def words(listing: str) -> frozenset[str]:
    return frozenset(listing.split())


_PASSWORD_ENDINGS = tuple(
    words("password passwd passphrase passcode passwort kennwort senha secret pwd")
)
_PASSWORD_NAMES = words(
    "pass pw psw pswd psk pin requirepass masterauth rootpw bindpw storepass keypass cvv cvc"
)
_TOKEN_ENDINGS = ("token", "apikey", "secretkey", "accesskey", "privatekey", "authkey", "privkey")
_TOKEN_NAMES = words(
    "credential credentials creds cred auth authorization bearer pat jwt pepper salt otp totp "
    "passwords secrets sessionid mnemonic"
)
_SECRET_KINDS_OF_KEY = words(
    "api access secret private signing sign encryption encrypt crypto master license licence auth "
    "client app application account admin service session shared subscription hmac aes jwt deploy "
    "webhook consumer write recovery root preshared"
)
_PLAIN_KINDS_OF_KEY = words(
    "public pub publishable primary foreign cache sort partition idempotency object row map "
    "storage translation routing lookup index s3 dedup unique"
)
_QUALIFIERS = words(
    "prod production staging stage dev development test live local old new value val b64 base64 "
    "hex base str string plain plaintext text raw data confirmation confirm backup v code"
)
_DESCRIBES = words(
    "file path dir url uri name names id ids type kind length len size count field hash hashed "
    "digest sha ttl header endpoint env var label regex pattern prefix ref arn version policy "
    "algorithm alg method format error message expiry expires at fingerprint commit class"
)
_NAME_PARTS = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+")

_PLACEHOLDER = re.compile(
    r"""\$\{.*|\$\(.*|\$[A-Z_][A-Z_\d]*|\$[a-z_][A-Za-z_]*|\$\d|\$env:.*|\#?\{.*\}|\{\{.*|<.*>|<[a-z]+|\[\w+\]+|<%.*
    |%\w+%|%\(?\w*\)?s|\W+|.{0,12}(?:\.\.\.|…|\*\*\*+)|[\w-]{0,12}?(?i:x{3,}(?:-x+)*)|\[redacted\].*
    |(?i:(?:your|insert|replace)[-_ ].*|.*[-_ ]here|\[?redacted\]?|placeholder|todo|tbd)
    |(?:op|vault|env|file|arn|secretref):.*""",
    re.VERBOSE | re.DOTALL,
)
NOT_A_VALUE = words(
    "none null nil undefined true false yes no on off str string int bytes bool boolean number any "
    "text object optional required password passwd pass pwd secret token key value char varchar "
    "self this await new lambda function async not if typeof unknown never void default empty "
    "hidden include omit same-origin basic bearer read write inherit auto secretstr enabled "
    "disabled input data args hashed hash plain raw env unset prompt"
)
_FILLERS = words(
    "a an the this that these those it its is are was be to of in on at by for from with and or "
    "not no now still also just only too very so then there here what which where when how if as "
    "my our your their his her same different wrong right correct incorrect invalid valid weak "
    "strong short long blank empty secure insecure safe unsafe fine ok okay good bad old new set "
    "reset sent kept shown hidden known unknown given taken written forgotten lost gone stolen "
    "broken mandatory necessary present absent public private sensitive simple complex random "
    "unique temporary plaintext cleartext ready done below above elsewhere somewhere something "
    "anything nothing one me you them us work login stale current null again later first next "
    "flag option argument field manager case-sensitive must should can will error mismatch "
    "failure success ignored out up down off over all both each either instead today bcrypt "
    "scrypt argon expire change match reuse disk logs stdout stdin lowercase uppercase"
)
_LABEL = re.compile(
    r"^[ ,)+%]|[ .:?…]$|^(?:[A-Z]\w* (?:\w+ ){0,3})?(?i:pass(?:word|wort|phrase|e)|token|key)s?\b"
    r"(?! ?\d)|(?i:^(?:bearer|basic) |\b(?:enter|must|should|required|invalid|incorrect|please"
    r"|your|least|characters|match|missing|expired|cannot|failed|forgot|confirm|provided?|optional"
    r"|too (?:short|long|weak)|see|ask|stored|same as|not set|used (?:to|for)|for the|of the)\b)"
)
_PATH = re.compile(r"(?:~|\.{1,2})?/[\w.@-]+(?:/[\w.@-]*)*|[A-Za-z]:\\.*|\w+://.*|[\w.@-]+/")
_FILE = re.compile(
    r"[\w./@-]+\.(?:py|[jt]sx?|go|rs|rb|java|kt|php|c|h|cs|sh|md|txt|json|ya?ml|toml|ini|env|pem"
    r"|key|crt|p12|pub|conf|cfg|xml|html|css|sql|log|lock|com|org|net|io|dev|internal|local)"
    r"(?::\d+)*"
)
_DIGEST = re.compile(r"[\da-f]{7,128}|[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12}", re.IGNORECASE)
_TERM_WITH_DIGITS = re.compile(
    r"(?i:sha|md|base|b|utf|oauth|argon|pbkdf|aes|rsa|[hrep]s|ed|x|tls|ssl|https?|ipv|u?int|float"
    r"|rfc|iso|cve|pkcs|python|py|node|es|ec|s|v|h|p|auth|log|boto|k|i|e|psycopg|sqlite|chacha|poly"
    r"|secp|n?(?:var)?char|zxcvbn|blake|fido|saml|win|arm|amd|curve|web|route|uuid|pr|gpt)[-_]?\d+(?:id|url|[a-z]\d?)?"
    r"|(?i:e2e|a11y|l10n|p2p|b2b|m2m)"
    r"|\d+(?i:[a-z]{0,3}|bits?|bytes?|chars?|mins?|minutes?|hours?|days?|secs?|seconds?|password)"
)
_TECHNICAL = re.compile(r"^[A-Z]\w*[&*]$|^(?:OAuth|Web|Utf|Float|U?Int|Base|Sha)\d{1,3}(?!\d)")
_CODE_NAME = re.compile(r"(?:[a-z]+|[A-Z][a-z]+)(?:[A-Z][a-z]+|[A-Z]{2,5}(?![a-z]))+")
_SYMBOLS = re.compile(r"[!@#$%&*+]+")
_PLAIN_NAME = re.compile(r"(?:[A-Za-z_]++(?:\d++(?:x\d+)?(?![a-z]))?)*+|\d+")
_TICKET = re.compile(r"[A-Z]{2,8}-\d{1,6}|\d{4}-\d\d-\d\d(?:T[\d:.]+Z?)?|[\w.+-]+@[\w-]+\.[a-z.]+")


@lru_cache(maxsize=2048)
def announces(name: str) -> Announces:
    """`DB_PASSWORD` and `apiKey` announce a secret; `token_count` and `password_file` do not."""
    parts = [part.lower() for part in _NAME_PARTS.findall(name)]
    while len(parts) > 1 and parts[-1] in _QUALIFIERS:
        parts.pop()
    if not parts or parts[-1] in _DESCRIBES:
        return "nothing"
    last, before = parts[-1], parts[-2] if len(parts) > 1 else ""
    if last.endswith(_PASSWORD_ENDINGS) or last in _PASSWORD_NAMES or name.endswith("PASS"):
        return "password"
    if last.endswith(_TOKEN_ENDINGS) or last in _TOKEN_NAMES:
        return "token"
    if last in ("key", "keys"):
        if before in _PLAIN_KINDS_OF_KEY:
            return "nothing"
        return "token" if before in _SECRET_KINDS_OF_KEY else "maybe"
    if parts[0] in ("password", "passwd") and name.isupper():
        return "token"
    inside = any(part.endswith(_PASSWORD_ENDINGS + _TOKEN_ENDINGS) for part in parts)
    return "maybe" if inside or "key" in parts[1:] else "nothing"


def is_placeholder(value: str) -> bool:
    """It stands for a secret kept elsewhere, or for none."""
    return not value or value.lower() in NOT_A_VALUE or bool(_PLACEHOLDER.fullmatch(value))


def is_filler(word: str) -> bool:
    """A word that describes a password rather than being one."""
    word = word.lower()
    describes = word.isalpha() and word.endswith(("ed", "ing", "ly", "able", "ible", "ive", "ous"))
    return describes or word in _FILLERS


def is_label(value: str) -> bool:
    """Words that a form or an error says about a secret."""
    return " " in value and bool(_LABEL.search(value))


def is_location(value: str) -> bool:
    return bool(_PATH.fullmatch(value) or _FILE.fullmatch(value)) and not is_random(value)


def is_digest(value: str) -> bool:
    return bool(_DIGEST.fullmatch(value))


def is_notation(value: str) -> bool:
    """Names and numbers with a symbol between or after them: `Issue#42`, `Sheet1!A1`, `Vector3&`.

    Many passwords look so too. They need a word nearby that gives them away.
    """
    pieces = _SYMBOLS.split(value)
    return len(pieces) > 1 and all(map(_PLAIN_NAME.fullmatch, pieces))


def is_random(value: str) -> bool:
    """Generated text changes between capitals, small letters and digits far more than names do."""
    kinds = [c.isdigit() + 2 * c.isupper() for c in value if c.isalnum()]
    if len(kinds) < 12 or 2 not in kinds or 0 not in kinds:
        return False
    in_words = sum(map(len, re.findall(r"[A-Z]?[a-z]{3,}", value)))
    changes = sum(a != b for a, b in pairwise(kinds))
    return changes >= 0.4 * len(kinds) and in_words <= 0.55 * len(kinds)


def is_unwordlike(value: str) -> bool:
    """Neither a word, a name from code, a quantity nor a place: what people choose as passwords."""
    if len(value) < 5 or is_placeholder(value) or is_location(value) or _TICKET.fullmatch(value):
        return False
    if is_random(value):
        return True
    if not re.search(r"[A-Za-z]", value) or re.search(r"\w[(\[{<]|::|->|=>|[^\x00-\xff]", value):
        return False
    if re.search(r"\w[!@#$%^&*+~?]+\w|\w[!@#$%^&*]$", value):
        return not (is_notation(value) and _TECHNICAL.search(value))
    pieces = re.split(r"[-_./:=,'|]+", value)
    return any(re.search(r"\d", piece) and not _is_term(piece, pieces) for piece in pieces)


def _is_term(piece: str, pieces: list[str]) -> bool:
    """`sha256`, `15min` and `toBase64String` have digits for a reason."""
    if piece.isdigit():
        is_counter = len(piece) < 4 and len(pieces) < 4 and not all(map(str.istitle, pieces[:-1]))
        return is_counter or not any(p.isalpha() and len(p) > 2 for p in pieces)
    if _TERM_WITH_DIGITS.fullmatch(piece):
        return True
    rest = re.sub(
        r"(?i:base64|sha\d+|oauth2|utf8|md5|argon2|u?int\d+|ed25519|ed448|e2e|i18n|x509)|[VS]\d(?!\d)",
        "Xx",
        piece,
    )
    return bool(_CODE_NAME.fullmatch(rest))
