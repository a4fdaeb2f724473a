"""Who is here, in which role, and in what state."""
