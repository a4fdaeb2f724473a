"""What a client reports, turned into events and cleared of secrets."""
