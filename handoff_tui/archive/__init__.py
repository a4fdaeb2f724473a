"""Export, restore and forget."""
