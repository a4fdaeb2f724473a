"""Reasons that were only said: cut from what sessions wrote, and told where they bear."""
