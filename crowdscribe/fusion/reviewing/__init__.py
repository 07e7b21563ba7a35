"""Putting a draft before a person: its doubts, an error planted in it, and the care shown."""
