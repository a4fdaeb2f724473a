"""Why an edit was made, and why some lines are there."""
