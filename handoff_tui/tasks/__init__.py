"""A task's life: its worktree, review, conflicts, checks and landing."""
