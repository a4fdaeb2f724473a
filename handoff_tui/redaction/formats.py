"""Secrets known by their own shape, or by a fixed place in a URL, header or command."""

import re
from collections.abc import Iterator

from handoff_tui.redaction.values import (
    Span,
    announces,
    is_digest,
    is_location,
    is_notation,
    is_placeholder,
    is_random,
    is_unwordlike,
)

_ARGUMENT = r"""(?:"([^"\n]{1,200})"|'([^'\n]{1,200})'|([^\s"'`;|-][^\s"'`;|]{0,200}))"""
_SAME_COMMAND = r"(?:[^\n|;&]{0,200}+(?<=\\)\n){0,6}?[^\n|;&]{0,200}?"
_QUOTED = r"""\\?["']([^"'\n\\]{1,200})\\?["']"""


def _rule(trigger: str, pattern: str) -> tuple[list[str], re.Pattern[str]]:
    return trigger.split("|"), re.compile(pattern)


def _flag(commands: str, flag: str) -> tuple[list[str], re.Pattern[str]]:
    return _rule(commands, rf"(?:{commands})\b{_SAME_COMMAND}[ \t]{flag}{_ARGUMENT}")


# Matched in lower case, and only when a trigger is present. The last group is the secret.
_PLACES = (
    _rule(
        "://",
        r"://[^\s:/@\"']{0,100}:(?!\d+[/?])([^\s\"'`]{1,200}?)@(?=[\w\[${][^\s@/\"']*+(?!@))",
    ),
    _rule("://", r"://([\w-]{20,200})@"),
    _rule("@", r"(?<![^\s\"'`])[a-z][\w.-]{1,30}:(?<!mailto:)([^\s:/@\"']{6,60})@\d+(?:\.\d+){3}"),
    _rule("@tcp(", r"\w:([^\s:\"']{1,100})@tcp\("),
    _rule(
        "sqlplus|jdbc:|conn",
        r"(?:sqlplus |thin:|conn(?:ect)? (?=\w+/\S+@))\w{1,40}/([^\s@]{1,100})",
    ),
    _rule("hooks.slack", r"hooks\.slack\.com/\w+/([\w/]{12,200})"),
    _rule("webhooks/", r"/api/webhooks/\d+/([\w-]{12,200})"),
    _rule("sig|code=", r"[?&](?:[\w-]{0,12}sig(?:nature)?|code)=([\w%+/=.~-]{16,600})"),
    _rule(
        "authorization",
        r"authorization[\"'\]\\]{0,3} ?[:=,]>? {0,3}\\?[\"'`]?"
        r"(?:bearer|basic|token|bot|api-?key|key|ssws|negotiate|ntlm) +([\w.~+/=:|!@#-]{6,})",
    ),
    _rule("identified", rf"identified (?:with \w+ )?(?:by|as) (?:password )?{_ARGUMENT}"),
    _rule("password", r"(?:user|role|with|encrypted|login)\b[^\n;]{0,60}? password\s+'([^'\n]+)'"),
    _rule("password for", rf"set password for \S{{1,100}} ?= ?(?:password\()?{_QUOTED}"),
    _rule("machine|default", r"\slogin\s+\S{1,100}\s+password\s+(\S+)"),
    _rule("432:|:5433:", r"(?m):[56]43[23]:[\w*-]+:[\w*-]+:(\S+)$"),
    _rule("requirepass|masterauth", rf"(?:requirepass|masterauth) +{_ARGUMENT}"),
    _rule("password", rf"password[^\n(]{{0,12}}\)\.(?:type|fill|send_?keys)\({_QUOTED}"),
    _rule("chpasswd", r"echo [\"']?[\w-]{1,40}:([^\s\"']{1,100})[\"']? ?\| ?(?:sudo )?chpasswd"),
    _rule(
        "stdin|sudo -s|with-token",
        rf"(?:echo|printf) (?:-n )?{_ARGUMENT} ?\|(?=[^\n]{{0,120}}(?:-stdin|sudo -s|with-token))",
    ),
    _rule("net user", rf"net user \S+ (?!/){_ARGUMENT}"),
    _rule("pass:", r"-pass(?:in|out|word)? pass:([^\s\"']+)"),
    _rule("htpasswd", rf"htpasswd -\w*b\w* \S+ \S+ {_ARGUMENT}"),
    _rule("rabbitmqctl", rf"(?:add_user|change_password) \S+ {_ARGUMENT}"),
    _rule("smbclient", r" -u ?[\w\\/.]{1,60}%([^\s\"']+)"),
    _rule("curl|http", r"\s(?:-u|--(?:proxy-)?user|-a)[ =]?[\"']?[\w.@${}-]{1,80}:([^\s\"']+)"),
    _rule("curl", r"\s(?:-u|--user) [\"']?([\w-]{16,200}):[\s\"']"),
    _rule(
        "auth|login|credential",
        rf"(?:auth\w{{0,8}}|login|credentials?) ?=? ?\( ?[\"'][^\"'\n]{{1,80}}[\"'], ?{_QUOTED}",
    ),
    _rule("$", r"(\$(?:2[aby]|apr1|argon2i?d?|[56y])\$[\w./$=,+]{20,})"),
    _rule("lftp", r"\s-u [\w.@-]{1,80},([^\s\"']+)"),
    _rule("setuser", r"setuser [^\n>]{1,100} >(\S+)"),
    _rule("snmp|community", r"(?:snmp-server |\br[ow])community (\S+)"),
    _rule("enable ", r"(?m)^[+ ]?enable (?:secret|password) (?:\d )?(\S+)$"),
    _rule("_auth", r":_auth(?:token)? ([^\s\"']{8,})"),
    _rule("create secret", r"--from-literal[= ](?!user|host|port)[\w.-]{1,60}=[\"']?([^\s\"']+)"),
    _rule(
        "://",
        r"://[^\s:/@\"']{1,100}:([^\s\"'`/@]{1,60}@[^\s\"'`/@.]{1,60}/[^\s\"'`/@]{1,60})@\w",
    ),
    _rule("infura|alchemy|quiknode", r"\.(?:io|com|pro)/(?:ws/)?(?:v\d/)?([\w-]{24,200})(?![\w-])"),
    _rule("hooks.zapier", r"/hooks/catch/\d+/(\w{5,100})"),
    _rule("2fa|totp|mfa", r"(?:2fa|totp|mfa) (?:seed|key)(?: is:?|:| ?=) \W?([a-z2-7]{16,64})\b"),
    _rule(
        "answer",
        r"(?:security answer|answer to \w+ (?:secret|security) question)"
        r"(?: is:?|:| ?=) [\"'`]?([^\s\"'`.,]{3,60})",
    ),
    _rule(
        "licen|serial|product key|activat",
        r"(?<![\w-])((?=[a-z-]{0,20}\d)[a-z\d]{4,5}(?:-[a-z\d]{4,5}){3,9})(?![\w-])",
    ),
    _rule("password=|pwd=", r"; ?(?:password|pwd)=([^;\"'\n]{1,100});"),
    _rule("pragma", rf"pragma (?:re)?key ?= ?{_QUOTED}"),
    _rule("set_password", rf"set_password\((?:[^,()\n]{{1,80}}, ?){{2}}{_QUOTED}"),
    _rule("ssid", r"ssid\b[^\n]{1,60}\n?[^\n]{0,20}?\bkey ?[:=] ?[\"']?([^\s\"',;]{8,63})"),
    _flag("redis-cli|valkey-cli", "-a +"),
    _flag("ldapsearch|ldapadd|ldapmodify|ldapwhoami|add-generic-password", "-w +"),
    _flag("secret set|secrets set", "(?:-b|--body|--value)[ =]"),
)  # fmt: skip
# Here letter case tells the password from the port.
_CASED_PLACES = (
    _flag("mysql|mysqldump|mysqladmin|mariadb|7z|unrar", "-p"),
    _rule("auth ", r"(?m)(?:^|> )AUTH (?:\w+ )?(\S+)$"),
    _rule("sshpass", rf"sshpass +-p ?{_ARGUMENT}"),
    _flag("login|mongo|mongosh|mongodump|mongorestore|cqlsh|influx|winrm", "-p +"),
    _flag("sqlcmd|bcp|mosquitto_pub|mosquitto_sub|zip|unzip|ipmitool", "-P +"),
    _flag("ssh-keygen", "-[NP] +"),
    _flag("openssl enc", "-[kK] +"),
    _rule("securestring", rf"ConvertTo-SecureString +(?:-String +)?{_ARGUMENT}"),
)
_PREFIXED = re.compile(
    r"(?<![\w-])(?:(?:AKIA|ASIA)[A-Z\d]{16}\b|AIza[\w-]{30,}|ya29\.[\w.-]{20,}"
    r"|eyJ[\w-]{8,}+\.[\w-]{8,}+(?:\.[\w-]*)?|SG\.[\w-]{16,}\.[\w-]{16,}|AGE-SECRET-KEY-\w+"
    r"|\d{8,10}:AA[\w-]{30,}"
    r"|(?:sk-|[sr]k_(?:live|test)_|gh[pousr]_|github_pat_|glpat-|xox[a-z]-|xapp-|whsec_|npm_|hf_"
    r"|pypi-|dop_v1_|shp(?:at|ss)_|hvs\.|GOCSPX-|gsk_|xai-|dckr_pat_|lin_api_|sntrys_|tskey-)"
    r"(?=[\w-]{0,80}?[A-Z\d])[\w-]{16,})"
)
_CALL_WITH_SECRET = re.compile(
    r"(?:connect(?:ion)?|sign|verify|login|signin|auth\w{0,12}|hmac\w{0,6}|hash\w{0,8}|crypt|bind"
    r"|client|credentials?|pdo|mysqli|ftp|unlock|twilio|stripe|mailgun|sendgrid|algolia\w{0,6}|pusher)\(([^\n]{1,240})"
)
_LITERAL = re.compile(r"""(["'])([^\s"']{6,200})\1(?= ?[,)])""")
_WITH_SYMBOL = re.compile(r"(?<![^\s\"'`(:=])(?=[A-Za-z])[\w!@#$%&*]{8,40}+(?![^\s\"'`),.;])")
_OFFERED = re.compile(r"\b(?:[Tt]ry|[Uu]se|[Ii]t's|it to|now) [A-Z][a-z]+\d{2,4}!$")
_PARAMETER = re.compile(r"[?&](?:amp;)?([\w.-]{1,40})=([\w%+/=.~!*@:-]{6,600})")
_KEY_PARAMETERS = ("appid", "app_id", "apiid", "k", "ak", "tk", "sk", "sas", "session", "sid")
_CARD = re.compile(r"(?<![\w.-])[3-6]\d{3}([ -]?)\d{4}\1\d{4}\1\d{3,4}(?![\w-])")
_BEARER = re.compile(r"(?:bearer|basic) +([\w.~+/=-]{8,})")
_COOKIES = re.compile(r"(?:cookie[\"']?\s?[:=]|--cookie|curl [^\n]{0,120}?-b) ?[\"']?([^\n\"']+)")
_COOKIE = re.compile(r"(?<![\w.-])([\w.-]++)=([^;\s]{6,})")
_COOKIE_ATTRIBUTES = ("path", "domain", "expires", "max-age", "samesite", "theme", "lang")
_KEY_OPENING = re.compile(r"BEGIN [A-Z\d ]{0,30}PRIVATE KEY(?: BLOCK)? ?-*|Private-Lines: \d+")
_KEY_CLOSING = re.compile(r"-{3,5} ?END [A-Z\d ]{0,30}PRIVATE KEY")
_KEY_GAP = r"""(?:\\+[nr]|[\s"',#>*-]|\+(?![\w+/=])|(?<=\n)\+|(?:Proc-Type|DEK-Info|Version|Comment): [^\n\\]*)"""  # noqa: E501
_KEY_LINE = re.compile(rf"{_KEY_GAP}{{0,200}}+([A-Za-z\d+/=]++)")
_BASE64_RUN = re.compile(r"(?<![\w+/=-])[\w+/-]{24,}+={0,2}")
_PUBLIC_RANDOM = re.compile(
    r"sha\d+[-:]|h1:|base64,|ssh-\w+ |nistp\d+ |toolu_|msg_|req_|pk_|hash|checksum|integrity|digest"
    r"|etag|nonce|public|(?:\b|_)id\b|://|\bcus_|\bprice_|\bpi_|\bsub_|\bprod_"
)


def find(text: str, lowered: str) -> Iterator[Span]:
    for rules, subject in ((_PLACES, lowered), (_CASED_PLACES, text)):
        for triggers, pattern in rules:
            if any(trigger in lowered for trigger in triggers):
                yield from _last_groups(pattern, subject, text)
    yield from (match.span() for match in _PREFIXED.finditer(text))
    for match in _BEARER.finditer(lowered):
        value = text[match.start(1) : match.end(1)].rstrip(".")
        if is_unwordlike(value):
            yield match.start(1), match.start(1) + len(value)
    yield from _arguments(text, lowered)
    yield from _parameters(text)
    if re.search(r"card|visa|amex|cvv|cvc", lowered):
        yield from (card.span() for card in _CARD.finditer(text) if _passes_luhn(card[0]))
    yield from _password_shapes(text)
    if "cookie" in lowered or "curl" in lowered:
        yield from _cookies(text, lowered)
    if "private" in lowered:
        yield from _private_keys(text)
    yield from _random_strings(text, lowered)


def _last_groups(pattern: re.Pattern[str], subject: str, text: str) -> Iterator[Span]:
    for match in pattern.finditer(subject):
        start, end = match.span(match.lastindex or 0)
        if not is_placeholder(text[start:end]):
            yield start, end


def _arguments(text: str, lowered: str) -> Iterator[Span]:
    """Literals passed, with no name, to a call that takes a secret."""
    for call in _CALL_WITH_SECRET.finditer(lowered) if "(" in text else ():
        for literal in _LITERAL.finditer(text, *call.span(1)):
            if is_unwordlike(literal[2]) and not re.search(
                r"[:/=]|^[a-z\d]+(?:-[a-z\d]+)+$", literal[2]
            ):
                yield literal.span(2)


def _parameters(text: str) -> Iterator[Span]:
    """In a URL a value is never a variable, so less is needed to take it for a key."""
    for parameter in _PARAMETER.finditer(text):
        name, value = parameter[1], parameter[2].rstrip(".:")
        kind = "maybe" if name.lower() in _KEY_PARAMETERS else announces(name)
        if kind == "nothing" or is_placeholder(value) or is_location(value):
            continue
        is_name = re.fullmatch(r"[A-Z]+(?:_[A-Z]+)+|[a-z]+(?:[_.-][a-z]+)+|%[a-z].*", value)
        is_opaque = len(value) >= 8 and (is_unwordlike(value) or is_digest(value))
        is_long = len(value) >= (16 if kind == "maybe" else 12) and value.isalnum()
        if not is_name and (is_opaque or is_long):
            yield parameter.start(2), parameter.start(2) + len(value)


def _passes_luhn(number: str) -> bool:
    digits = [int(digit) for digit in reversed(number) if digit.isdigit()]
    return (sum(digits[::2]) + sum(sum(divmod(2 * d, 10)) for d in digits[1::2])) % 10 == 0


def _password_shapes(text: str) -> Iterator[Span]:
    """A word with a capital, a small letter, a digit and a symbol, which no notation explains."""
    for word in _WITH_SYMBOL.finditer(text) if re.search(r"\w[!@#$%&*]", text) else ():
        has_all = all(re.search(kind, word[0]) for kind in ("[!@#$%&*]", "[A-Z]", "[a-z]", r"\d"))
        is_code = re.search(r"\*|%[\dA-F]{2}|%\d*[sdf]", word[0]) or (
            is_notation(word[0]) and not _is_scrambled(word[0])
        )
        is_offered = _OFFERED.search(text, max(word.start() - 8, 0), word.end())
        if (
            has_all
            and (is_offered or not is_code)
            and not re.match(r"\.\w", text[word.end() : word.end() + 2])
        ):
            yield word.span()


def _is_scrambled(word: str) -> bool:
    """No notation has two symbols between scraps of words, or looks like `Fjord!Walk9`."""
    if re.fullmatch(r"[A-Z][a-z]{2,}[!@#$%&][A-Za-z][a-z]{2,}\d{1,4}", word):
        return not re.search(r"#[a-z]|@latest", word)
    return len(set(re.findall(r"[!@#$%&*]", word))) > 1 and not re.search(
        r"[a-z]{3}|\$[A-Z]+\$", word
    )


def _cookies(text: str, lowered: str) -> Iterator[Span]:
    for header in _COOKIES.finditer(lowered):
        for cookie in _COOKIE.finditer(text, *header.span(1)):
            if cookie[1].lower() not in _COOKIE_ATTRIBUTES and not is_placeholder(cookie[2]):
                yield cookie.span(2)


def _private_keys(text: str) -> Iterator[Span]:
    """The body alone, however it is wrapped, and even with either end cut off."""
    position = 0
    while opening := _KEY_OPENING.search(text, position):
        position, in_body = opening.end(), False
        while line := _KEY_LINE.match(text, position):
            follows = text[line.end() : line.end() + 2]
            is_tail = in_body and line[1] != "END" and (follows[:1] != " " or follows == " -")
            if len(line[1]) < 16 and not is_tail:
                break
            yield line.span(1)
            position, in_body = line.end(), len(line[1]) >= 16
    position = 0
    for closing in _KEY_CLOSING.finditer(text):
        lines = list(re.finditer(r"[^\n]+", text[position : closing.start()]))
        for count, line in enumerate(reversed(lines)):
            body = re.fullmatch(r"[+\- ]?[ \t]*+([A-Za-z\d+/=]*)\r?", line[0])
            if not body or (count > 1 and len(body[1]) < 16):
                break
            yield position + line.start() + body.start(1), position + line.start() + body.end(1)
        position = closing.end()


def _random_strings(text: str, lowered: str) -> Iterator[Span]:
    """Nothing says that these are secret, but nothing says that they are ids or digests."""
    for match in _BASE64_RUN.finditer(text):
        start, end = match.span()
        value = match[0]
        if len(value) > 200 or not re.search(r"\d", value) or not is_random(value):
            continue
        context = lowered[max(0, start - 80) : start + 8]
        near = context[-28:].rpartition("\n")[2] + " " + "".join(context.split()[-1:])
        if not is_location(value) and not _PUBLIC_RANDOM.search(near):
            yield start + (value[0] in "+-" and text[start - 1 : start] in ("", "\n")), end
