"""Timed transcripts for other tools."""
