"""The project's background process: its socket, its lane and its jobs."""
