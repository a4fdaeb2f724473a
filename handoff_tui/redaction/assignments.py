"""Secrets given to a name: in settings of any syntax, in code, in headers and as flags."""

import re
from collections.abc import Iterator

from handoff_tui.redaction.values import (
    Announces,
    Span,
    announces,
    is_digest,
    is_filler,
    is_label,
    is_location,
    is_placeholder,
    is_random,
    is_unwordlike,
)

_JUDGED = 80  # characters of an unquoted value that decide; more would cost quadratic time
_HINT = re.compile(
    r"(?:pass|pw|psw|psk|secret|token|key|cred|auth|bearer|pin|pat|jwt|salt|pepper|otp|sessionid"
    r"|mnemonic|kennwort|senha|cvv|cvc)[\w-]{0,60}+"
)
_NAME_START = re.compile(r"[\w.-]{0,60}")
_LINK = re.compile(
    r"""(?:\\?["'`]\]?|\]|\*\*)?(?:
        (?P<typed>[ ]?:[ ]?&?[\w.\[\]<>|' ]{1,30}?[ ]=[ ] | [ ]string[ ]=[ ] | \[\d*\][ ]?=[ ]?)
      | (?P<paired>,?\s{1,40}[+-]?\s{0,40}["']?(?i:value|default)["']?[ ]?[:=][ ]?
          | [ ]\{\s{1,40}default[ ]{1,20}=[ ])
      | (?P<block>:[ ]?[|>][-+]?\r?\n[+-]?[ \t]{1,40})
      | (?P<sign>[ \t]{0,40}(?:===?|!==?|=>|:=|\?=|\|\|=?|\?\?|:-|<-|->|[=:：])
          (?:\*\*(?=[ ]))?[ \t]{0,40}
          (?:\r?\n[+-]?[ \t]{1,40}(?=["']))?)
      | (?P<element>(?:[ ][^<>\n]{0,60})?>(?:<!\[CDATA\[|</key>\s{0,40}<string>)?(?=[^\n]{1,200}</))
      | (?P<argument>(?:\)?[ ]?,[ ]?|\(|\)[ ](?:or|\|\||\?\?)[ ])(?=[bu@]?\\?["']))
      | (?P<space>[ \t]{1,40})
    )""",
    re.VERBOSE,
)
_QUOTED = re.compile(
    r"""(?:\[\]byte\(|Secret(?:Str)?\(|[bur@])?(?P<quote>\\?(?:\"\"\"|["'`“‘]))"""
    r"""(?P<value>(?:(?!(?P=quote))(?:\\.|[^\n”’])){0,4000}+)"""
)
_BARE = re.compile(rf"[^\s\"'`]{{1,{_JUDGED}}}")
_REST = re.compile(r"[^\s\"'`,;&]*")
_NEXT_FIELD = re.compile(r"[;&,][\w ]{1,30}=|\\n|</|\]\]>")
_EXPRESSION = re.compile(
    r"[&*!@:(\[{-]*[A-Za-z_$][\w$]*(?:(?:\??\.|::|->)[A-Za-z_$][\w$]*)*[(\[<].*"
    r"|[&*!]?[A-Za-z_$]+\d?(?:(?:\??\.|::|->)[A-Za-z_$]+\d?)+!?|[(\[{].*|[&*!@:][A-Za-z_]+"
)
_ENDS_LINE = re.compile(r"[ \t]*(?:[\r\n\"'`]|#|\\n|$)")
_DIRECTIVE = re.compile(
    r"(?:^|\n)[+-]?[ \t]*(?:(?:ENV|ARG|#define|setx?|setenv|set -g?x) )?$| set $"
)
_MORE_WORDS = re.compile(r"(?: [A-Za-z\d!]{1,20}){1,8}(?=\r?\n|$)")
_COMMAND = re.compile(
    r"^ (?:make|npm|npx|yarn|pnpm|node|go|cargo|python3?|pytest|uv|sh|bash|docker|git|gh|psql|mysql"
    r"|mise|rails|bundle|terraform|kubectl|goreleaser|and|in|is|to|for)\b"
)
_OF_A_MESSAGE = re.compile(r"(?i)err|msg|invalid|missing|wrong|forgot|reset|enter|show|hide|help")
_ABOUT_SECRETS = re.compile(r"pass|pwd|secret|token|key|cred|auth", re.IGNORECASE)


def find(text: str, lowered: str) -> Iterator[Span]:
    position = 0
    while hint := _HINT.search(lowered, position):
        position = hint.end()
        if not (link := _LINK.match(text, position)):
            continue
        lead = _NAME_START.match(text[max(0, hint.start() - 60) : hint.start()][::-1])
        start = hint.start() - (lead.end() if lead else 0)
        kind = announces(text[start:position].rpartition(".")[2])
        if kind == "maybe" and announces(text[start:position]) == "token":
            kind = "token"  # api.key
        if kind != "nothing" and (span := _value(text, start, link, kind)):
            yield span
            position = span[1]


def _value(text: str, name_start: int, link: re.Match[str], kind: Announces) -> Span | None:
    name = text[name_start : link.start()]
    before = text[max(0, name_start - 40) : name_start]
    is_flag = name.startswith("-") and not before.endswith("\n")
    is_compound = kind != "maybe" and re.search(r"[\w-](?:pw|pass\w*|token|secret)$", name)
    if link["space"] and not (is_flag or is_compound or _DIRECTIVE.search(before)):
        return None
    if link["space"] and name == "Pin":
        return None  # a sentence about a version
    if name == "PASS" and ":" in link[0] and not before.endswith("  "):
        return None  # a test's verdict
    if link["argument"] and (kind == "password" or not name.isupper()):
        # A list of field names, or a call that takes a label.
        is_setting = name.isupper() or is_flag or link["argument"] == "("
        kind = kind if is_setting and not name.lower().startswith("get") else _stricter(kind)
    if quoted := _QUOTED.match(text, link.end()):
        if " " in quoted["value"] and kind == "token":
            kind = "password" if _is_set_by_hand(name, quoted["value"]) else kind
        is_message = " " in quoted["value"] and _OF_A_MESSAGE.search(name)
        found = _is_literal_secret(quoted["value"], kind) and not is_message
        return quoted.span("value") if found else None
    if link["element"]:
        value = _NEXT_FIELD.split(text[link.end() : link.end() + 200])[0]
        found = "<" not in value and _is_literal_secret(value, kind)
        return (link.end(), link.end() + len(value)) if found else None
    if not (bare := _BARE.match(text, link.end())):
        return None
    value = _NEXT_FIELD.split(bare[0], maxsplit=1)[0].rstrip(",;.\\")
    if not is_placeholder(value) and not re.search(r"[(\[{]", value):
        value = value.rstrip(")]}:")
    end = link.end() + len(value)
    if is_placeholder(value) or is_location(value) or value.startswith(("--", "=")):
        return None
    if _EXPRESSION.fullmatch(value) and not is_random(value):
        return None
    if _is_secret(value, kind):
        rest = _REST.match(text, end) if len(bare[0]) == _JUDGED else None
        return link.end(), rest.end() if rest else _rest_of_phrase(text, name, link, end)
    if kind == "maybe" or link["typed"] or len(value) < 3:
        return None
    words = _MORE_WORDS.match(text, end) if link["sign"] and before[-1:] in "\n+" else None
    is_setting = (name.isupper() and "_" in name) or ("=" in link[0] and kind == "password")
    if words and is_setting and words[0].count(" ") > 1 and _is_phrase(value + words[0]):
        return link.end(), words.end()
    # What is left is a plain word: a secret in a settings file, a variable in code.
    tight = link["sign"] == "=" and text[end : end + 1] not in (",", ")")
    if is_flag:
        found = not value.isupper() and (tight or kind == "password") and not is_filler(value)
    elif tight and name.isupper():
        found = not value.isdigit() or kind == "password"
    elif kind != "password" or (_ABOUT_SECRETS.search(value) and not value.isalpha()):
        found = False
    elif link["space"]:
        found = before.endswith(("ENV ", "set "))
    elif tight:
        found = "_" not in value and not before.endswith(("(", ", "))
    else:
        if phrase := re.match(r"(?: [a-z]+){2,23}(?=\n|$)", text[end : end + 300]):
            end += phrase.end() if "phrase" in name.lower() else 0
        phrase = _MORE_WORDS.match(text, end) if link["sign"] else None
        is_nested = re.search(r"\n[+-]? {2,}$", before) and name.islower()  # as in YAML
        if phrase and _is_chosen(value + phrase[0], bool(is_nested)):
            end = phrase.end()
        is_name = re.search(r"_|[a-z][A-Z]", value) and "=" in link[0]
        is_type = re.fullmatch(r"[A-Z]\w*(?:Str|String|Field|Type|Password|Secret)", value)
        found = bool(_ENDS_LINE.match(text, end)) and not is_name and not is_type
        found = found and not is_filler(value) and "self." not in name and "this." not in name
    return (link.end(), _rest_of_phrase(text, name, link, end)) if found else None


def _is_set_by_hand(name: str, value: str) -> bool:
    """A key may be a phrase that a person chose. A parser's `token` may hold any words."""
    is_phrase = re.fullmatch(r"[\w !@#'-]{8,}", value) and "auth" not in name.lower()
    return bool(is_phrase) and (name.lower() != "token" or any(map(str.isdigit, value)))


def _rest_of_phrase(text: str, name: str, link: re.Match[str], end: int) -> int:
    """In a settings file an unquoted value runs to the end of its line."""
    if escaped := re.match(r"(?:\\ [^\s\\]+)+", text[end : end + 200]):
        return end + escaped.end()
    rest = _MORE_WORDS.match(text, end)
    before = text[max(link.start() - len(name) - 12, 0) : link.start() - len(name)]
    is_setting = link["sign"] == "=" and re.search(r"(?:^|\n)[+\- ]?(?: *- )?$", before)
    # `TOKEN=abc make test` sets a variable for one command.
    return rest.end() if rest and is_setting and not _COMMAND.search(rest[0]) else end


def _is_phrase(words: str) -> bool:
    """Plain words with no grammar between them, as against code or a description."""
    is_plain = not any(is_filler(word) and len(word) < 5 for word in words.split())
    return words.islower() and is_plain and not is_label(words) and not _COMMAND.search(f" {words}")


def _is_chosen(phrase: str, is_setting: bool) -> bool:
    """As in `wifi password: Blue Moon Rising 7`, where nothing reads as a sentence."""
    parts = phrase.split()
    is_marked = (
        all(part[0].isupper() or not part.isalpha() for part in parts) or parts[-1].isdigit()
    )
    is_marked = is_marked or (is_setting and phrase.islower() and not _ABOUT_SECRETS.search(phrase))
    return len(parts) > 2 and is_marked and not is_label(phrase) and not is_filler(parts[0])


def _stricter(kind: Announces) -> Announces:
    return "token" if kind == "password" else "maybe"


def _is_secret(value: str, kind: Announces) -> bool:
    if kind == "maybe":
        is_opaque = len(value) >= 16 and re.search(r"[A-Za-z\d]{12}", value)
        return is_random(value) or bool(is_opaque and is_unwordlike(value))
    is_long = len(value) >= 16 and (is_digest(value) or value.isdigit())
    return (
        is_unwordlike(value) or is_long or (kind == "password" and bool(re.search(r"\d{4}", value)))
    )


def _is_literal_secret(value: str, kind: Announces) -> bool:
    if is_placeholder(value) or is_location(value) or re.search(r"\$\{|\{\w+\}|\[redacted", value):
        return False
    if " " in value:
        return kind == "password" and not is_label(value)
    if _is_secret(value, kind):
        return True
    if re.fullmatch(r"[A-Z]+(?:_[A-Z]+)+", value) or kind == "maybe":
        return False  # the name of a variable
    if kind == "password":
        return len(value) >= 3 and not re.fullmatch(
            r"(?:current|new|confirm|user)[-_]password", value
        )
    return len(value) >= 12 and not re.search(r"(?i)(?:token|key|auth\w*)$|^[a-z]+_[a-z_]+$", value)
