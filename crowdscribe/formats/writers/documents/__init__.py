"""Transcripts for people to read."""
