"""All that knows Claude Code."""
