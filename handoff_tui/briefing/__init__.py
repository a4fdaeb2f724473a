"""What a session is told, and when. Start at `occasions.py`."""
