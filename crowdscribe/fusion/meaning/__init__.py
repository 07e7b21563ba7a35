"""Keeping numbers, negations and compounds whole after a vote."""
