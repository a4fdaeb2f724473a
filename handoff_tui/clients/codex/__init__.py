"""All that knows Codex."""
