"""What Claude Code runs for each event."""
