"""All that is drawn from sessions later: passages, notes and facts."""
