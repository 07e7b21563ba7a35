"""Crowd transcription, from a recording to an adapted speech model."""
