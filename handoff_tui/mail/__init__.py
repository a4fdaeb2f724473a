"""Messages, needs and notices, and waking the sessions that they are for."""
