"""Rules that find secrets. Each `find` takes a text and its lower case, and yields spans."""
