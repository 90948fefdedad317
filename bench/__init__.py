"""Measures lists, long conversations and search. Run it with `scripts/bench`."""
