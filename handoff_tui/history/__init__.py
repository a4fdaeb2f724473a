"""Why code is as it is: edits, reasons and timelines."""
