"""Compile, fetch the model and build the redactor's cache once, before tests run side by side."""

import compileall
import sys

from handoff_tui.recall import embeddings
from handoff_tui.redaction import redact

for folder in ("handoff_tui", "hooks", "mcp_server"):
    compileall.compile_dir(folder, quiet=1)
redact.warm()
if not embeddings.load(embeddings.DEFAULT_MODEL, download=True):
    sys.exit("The tests need the embedding model, and it could not be downloaded. Go online.")
