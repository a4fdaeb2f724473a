"""How callers and the hub talk: frames, the client, and each method's request and reply."""
