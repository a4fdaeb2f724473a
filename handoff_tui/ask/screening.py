"""Reading a query before the database does: what is refused, and how its rows are bounded."""

import re
from dataclasses import dataclass

from handoff_tui.errors import HandoffError

LENGTH_LIMIT = 20_000
READ_ONLY = (
    "Refused: Cypher here is read-only. To change something, use a command or tool, "
    "such as `decide`, `retract` or `forget`."
)
NO_LOAD_CSV = "Refused: LOAD CSV reaches outside the graph. Use MATCH on what is stored."

_NOT_CODE = re.compile(
    r"""'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*"|`[^`]*`|(?P<comment>//[^\r\n]*|/\*.*?\*/)"""
    r"""|(?:['"`]|/\*).*""",  # never closed, which the database will say
    re.DOTALL,
)
_LOAD_CSV = re.compile(r"load[\s\u180e\u200b\ufeff]+csv|(?<![a-z_.])loadcsv\b", re.IGNORECASE)
_KEYWORD = r"(?<![\w.:$])({})\b(?!\s*:)"
_WRITE = re.compile(_KEYWORD.format("create|merge|set|delete|remove|drop|foreach"), re.IGNORECASE)
_UNBOUNDED = re.compile(r"\b(?:range|reduce|replace\w*)\s*\(|\balgo\s*\.|'\s*\(", re.IGNORECASE)
_LIST_LOOP = re.compile(r"[(\[]\s*[\w']+\s+in\b", re.IGNORECASE)
_FEW_JOINS = 8  # each could double a string
_STRUCTURE = re.compile(r"[(\[{]|[)\]}]|" + _KEYWORD.format("return|limit|union"), re.IGNORECASE)


class QueryError(HandoffError):
    """The query was refused, failed or was stopped. Another query may do better."""


@dataclass(frozen=True)
class Query:
    text: str
    """Without comments, so that the database cannot read one differently."""
    code: str
    """The same with strings and quoted names blanked out, character for character."""

    @property
    def looks_like_a_write(self) -> bool:
        return bool(_WRITE.search(self.code))

    @property
    def may_outrun_its_timeout(self) -> bool:
        """FalkorDB looks at the clock between rows, never inside one expression or procedure."""
        loops, joins = len(_LIST_LOOP.findall(self.code)), self.code.count("+")
        return bool(_UNBOUNDED.search(self.code)) or loops > 1 or joins > _FEW_JOINS


def screen(typed: str) -> Query:
    if len(typed) > LENGTH_LIMIT:
        raise QueryError(
            f"The query has {len(typed):,} characters and the limit is {LENGTH_LIMIT:,}. "
            "Shorten it."
        )
    if "\0" in typed:
        raise QueryError("The query holds a NUL character. Remove it, or save the file as UTF-8.")
    clean = typed.encode(errors="replace").decode().lstrip("\ufeff")
    text = _NOT_CODE.sub(lambda found: " " if found["comment"] else found[0], clean)
    text = text.strip().rstrip("; \t\r\n")
    code = _NOT_CODE.sub(lambda found: "'" * len(found[0]), text)
    if _LOAD_CSV.search(code):
        raise QueryError(NO_LOAD_CSV)
    query = Query(text, code)
    if not text:
        raise QueryError("The query is empty. Try: MATCH (r:Role) RETURN r.name")
    if code[:8].lower().split()[0] in ("explain", "profile"):
        raise QueryError("FalkorDB has no such keyword. For a plan, run `handoff cypher --plan`.")
    if ";" in code:
        several = "That is several statements. Send one at a time."
        raise QueryError(READ_ONLY if query.looks_like_a_write else several)
    return query


def limited(query: Query, rows: int) -> str:
    """The query with a LIMIT on each outermost RETURN, so that the rest is never computed."""
    depth, start, parts = 0, 0, []
    clause, clause_end = "", 0
    for found in (*_STRUCTURE.finditer(query.code), None):
        word = found[0].lower() if found else "union"
        depth += (word in "([{") - (word in ")]}")
        if found and (depth or not found[1]):
            continue
        if word == "union":
            end = found.start() if found else len(query.text)
            count = query.code[clause_end:end].strip()
            if clause == "return":
                parts.append(f"{query.text[start:end].rstrip()} LIMIT {rows} ")
            elif clause == "limit" and count.isdecimal() and float(count) > rows:
                parts.append(f"{query.text[start:clause_end]} {rows} ")
            else:
                parts.append(query.text[start:end])
            start, clause = end, ""
        elif found and (word == "return" or clause):
            clause, clause_end = word, found.end()
    return "".join(parts).strip()
