"""Finding what was recorded: search, reasons, knowledge and insights."""
