"""The full-screen app."""

import os

# Textual reads this once, on import. At its 60, a key can wait two frames to be shown.
os.environ.setdefault("TEXTUAL_FPS", "500")
