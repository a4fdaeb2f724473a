"""Adding handoff to Claude Code, checking it, and taking it out again."""
