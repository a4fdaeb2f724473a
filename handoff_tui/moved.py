"""The one table of moved names, which keeps every import of a release working.

Paths leave out `handoff_tui.`. Hooks import this, so it imports nothing until it is needed.
"""

import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence
    from importlib.machinery import ModuleSpec
    from types import ModuleType

MODULES = {
    "ask.answer": "ask.result",
    "ask.questions": "ask.translating",
    "ask.values": "ask.json_values",
    "capture": "",
    "capture.exports": "archive.exports",
    "capture.intake": "redaction.intake",
    "capture.payloads": "clients.claude.payloads",
    "capture.prompts": "clients.claude.prompts",
    "capture.redact": "redaction.redact",
    "capture.secrets": "",
    "capture.secrets.assignments": "redaction.assignments",
    "capture.secrets.formats": "redaction.formats",
    "capture.secrets.prose": "redaction.prose",
    "capture.secrets.values": "redaction.values",
    "capture.shell": "recording.working_tree",
    "capture.tools": "clients.claude.tools",
    "capture.transcript_prompts": "clients.claude.transcript_prompts",
    "capture.transcript_rows": "clients.claude.transcript_rows",
    "capture.transcripts": "clients.claude.transcripts",
    "cli.history": "cli.listing",
    "cli.team": "cli.status",
    "coordination.guards": "coordination.nudges",
    "coordination.team": "coordination.roster",
    "demo.actor": "clients.claude.actor",
    "graph.archive": "graph.export_lines",
    "graph.history": "graph.as_of",
    "graph.knowledge": "graph.knowledge_reads",
    "graph.questions": "graph.saved_queries",
    "graph.shape": "graph.description",
    "graph.spellings": "graph.entity_keys",
    "graph.ties": "graph.insight_reads",
    "graph.views": "graph.log_reads",
    "hub.callers": "recording.callers",
    "hub.client": "protocol.client",
    "hub.forgetting": "archive.forgetting",
    "hub.hooks": "recording.reactions",
    "hub.importer": "recording.importer",
    "hub.learner": "knowledge.learner",
    "hub.meaning": "search.meaning",
    "hub.methods.authoring": "hub.methods.writing",
    "hub.methods.data": "hub.methods.archiving",
    "hub.methods.exploring": "",
    "hub.methods.insights": "",
    "hub.methods.memory": "",
    "hub.methods.querying": "",
    "hub.methods.views": "hub.methods.showing",
    "hub.recorder": "recording.recorder",
    "hub.restorer": "archive.restorer",
    "hub.shapes": "protocol.shapes",
    "hub.shell_edits": "recording.shell_edits",
    "hub.wire": "protocol.wire",
    "install.claude": "clients.claude.installing",
    "install.plugin": "clients.claude.plugin",
    "memory": "",
    "memory.answers": "history.answers",
    "memory.blame": "history.blame",
    "memory.documents": "search.documents",
    "memory.embeddings": "search.embeddings",
    "memory.indexing": "search.indexing",
    "memory.insights": "knowledge.insights",
    "memory.insights_connection": "knowledge.insights_connection",
    "memory.insights_waiting": "knowledge.insights_waiting",
    "memory.insights_wording": "knowledge.insights_wording",
    "memory.knowledge": "knowledge.linking",
    "memory.knowledge_extraction": "knowledge.extraction",
    "memory.knowledge_names": "knowledge.naming",
    "memory.knowledge_wording": "knowledge.entity_wording",
    "memory.ranking": "search.scoring",
    "memory.reasons": "history.reasons",
    "memory.relevance": "search.relevance",
    "memory.search": "search.finding",
    "memory.spelling": "search.typos",
    "memory.terms": "search.terms",
    "memory.timeline": "history.timeline",
    "memory.views": "knowledge.memories",
    "model": "clients.model",
    "tmux": "panes.tmux",
    "ui.commands": "ui.command_line",
    "ui.drawing.answers": "ui.drawing.exchanges",
    "ui.drawing.graph": "ui.drawing.neighbourhood",
    "ui.drawing.knowledge": "ui.drawing.concepts",
    "ui.drawing.log": "ui.drawing.log_columns",
    "ui.drawing.records": "ui.drawing.record_lines",
    "ui.drawing.team": "ui.drawing.cards",
    "ui.panes": "ui.pane_actions",
}
"""Where a module went; empty if nothing is left of it but its entry in `NAMES`."""

_OLD = "moved_signatures"
NAMES = {
    "capture.intake": {"recording.drafts": "request_record edit_record native_message_record"},
    "capture.payloads": {"clients.interface": "Client=Process Reply"},
    "capture.shell": {"recording.shell_commands": "Command EDIT_TOOL"},
    "capture.tools": {"clients.fields": "text_of dict_of dicts_of", "patches": "diff"},
    "capture.transcripts": {"events": "OwnToolCalled"},
    "cli.screen": {"cli.running": "up"},
    "coordination.coordinator": {"coordination.overlaps": "note_overlap"},
    "coordination.telling": {"clients.claude.payloads": "CLIENT_LIMIT=CONTEXT_LIMIT"},
    "hub.callers": {_OLD: "identify"},
    "hub.core": {"coordination.waiters": "Ring", "hub.server": "log"},
    "hub.forgetting": {_OLD: "erase sweep purge_files"},
    "hub.hooks": {_OLD: "handle end_session missed follow_branch"},
    "hub.importer": {_OLD: "Importer"},
    "hub.learner": {_OLD: "Learner"},
    "hub.meaning": {_OLD: "Meaning"},
    "hub.methods.authoring": {_OLD: "decide"},
    "hub.methods.importing": {"recording.backlog": "log"},
    "hub.methods.exploring": {"hub.methods.showing": "neighbourhood queries_behind"},
    "hub.methods.insights": {"hub.methods.knowing": "insights"},
    "hub.methods.knowing": {_OLD: "freshen"},
    "hub.methods.memory": {"hub.methods.knowing": "memory"},
    "hub.methods.querying": {"hub.methods.asking": "cypher plan"},
    "hub.methods.searching": {"hub.methods.following": "why"},
    "hub.methods.reading": {_OLD: "team_view"},
    "hub.recorder": {
        _OLD: "record_request follow_queue request_for record_read record_edits "
        "record_native_message checkout_of"
    },
    "hub.restorer": {_OLD: "Restorer"},
    "hub.shell_edits": {_OLD: "ShellEdits"},
    "install.plugin": {"clients.programs": "hook_command EVENT_TOOL"},
    "model": {"clients.model_replies": "Schema ModelError NoModel Malformed"},
    "project": {"git.head": "branch_of commit_of"},
    "records": {"refs": "DECISION_REF"},
}
"""For a released module: the names that went elsewhere than it did, as `name` or `old=new`."""

_PREFIX = "handoff_tui."


class Finder:
    """Gives a moved module its old path, and a module that stayed the names that left it."""

    def find_spec(
        self, name: str, path: "Sequence[str] | None", target: "ModuleType | None" = None
    ) -> "ModuleSpec | None":
        old = name[len(_PREFIX) :] if name.startswith(_PREFIX) else ""
        if old not in MODULES and old not in NAMES:
            return None
        from importlib.machinery import ModuleSpec, PathFinder

        if old in MODULES:
            is_package = any(other.startswith(f"{old}.") for other in MODULES)
            return ModuleSpec(name, self, is_package=is_package)  # type: ignore[arg-type]
        if spec := PathFinder.find_spec(name, path):
            spec.loader.create_module = self.create_module  # type: ignore[method-assign,union-attr]
        return spec

    def create_module(self, spec: "ModuleSpec") -> "ModuleType":
        module, old = type(sys)(spec.name), spec.name[len(_PREFIX) :]
        vars(module)["__getattr__"] = lambda name: _attribute(old, name)
        return module

    def exec_module(self, module: "ModuleType") -> None:
        old = module.__name__[len(_PREFIX) :]
        if old in NAMES:
            names = [*_places(old), *(vars(_load(MODULES[old])) if MODULES[old] else ())]
            vars(module)["__all__"] = public = [name for name in names if name[0] != "_"]
            vars(module)["__dir__"] = lambda: public
        elif MODULES[old]:
            sys.modules[module.__name__] = _load(MODULES[old])


def _places(old: str) -> dict[str, tuple[str, str]]:
    return {
        entry.partition("=")[0]: (module, entry.rpartition("=")[2])
        for module, entries in NAMES.get(old, {}).items()
        for entry in entries.split()
    }


def _attribute(old: str, name: str) -> object:
    module, new = _places(old).get(name, (MODULES.get(old, ""), name))
    if not module or name.startswith("__"):
        raise AttributeError(f"module '{_PREFIX}{old}' has no attribute {name!r}")
    return getattr(_load(module), new)


def _load(module: str) -> "ModuleType":
    __import__(_PREFIX + module)
    return sys.modules[_PREFIX + module]
