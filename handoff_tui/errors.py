"""The errors that people and models are shown."""


class HandoffError(Exception):
    """Something the caller can put right. The message names the cause and the remedy."""
