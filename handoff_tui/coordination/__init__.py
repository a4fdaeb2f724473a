"""Who is told what, and when. No language model is involved."""
