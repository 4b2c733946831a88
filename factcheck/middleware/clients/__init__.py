"""One thin adapter for each kind of client."""
