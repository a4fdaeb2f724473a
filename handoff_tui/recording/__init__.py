"""Events become records, on one path for hooks, catch-up and import."""
