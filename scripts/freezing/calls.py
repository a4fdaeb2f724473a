"""The commands whose JSON keys are frozen, run in this order after the story.

`make freeze` refuses a release that has a `--json` command not used here, and leaves out the lines
for commands that the release lacks.
"""

_QUERY = "MATCH (r:Role)-[e:AUTHORED]->(d:Decision {ref: 'd2'}) RETURN r.name AS name, e"
_SAVED = "Which needs are open?"

COMMANDS = [
    "status",
    "doctor",
    "size",
    "log",
    "inbox",
    "conventions",
    "show d2",
    "search streaming",
    "why api.proto",
    "why api.proto:1",
    "timeline api",
    f"ask '{_SAVED}'",
    "ask --saved",
    f'cypher "{_QUERY}"',
    "knowledge",
    "knowledge gRPC",
    "insights",
    "insights frontend backend",
    "memory",
    "import <sandbox>/past.jsonl",
    "import <sandbox>/export.jsonl",
    "sessions",
    "sessions orders",
    "replay 00000000-0000-4000-8000-000000000001",
    "replay <session>",
    "why HEAD",
    "review docs",
    "pr HEAD~2",
    "land docs --yes",
    "send backend Thanks",
    "need backend 'Add sorting'",
    "resolve n4 Later --as withdrawn",
    "wakes resume",
    "rename release shipping",
    "decide 'Ship weekly' --reason rhythm --topic api",
    "retract d6 'too often'",
    "conventions add 'Sign commits'",
    "conventions retract d7 'no keys'",
    "forget --text weekly --yes",
    "claim <open need> --for backend",
    "team join <server> --as ana --yes",
    "team status",
    "team leave",
    "stop",
]
