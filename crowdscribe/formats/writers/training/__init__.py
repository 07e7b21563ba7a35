"""Transcripts with their audio, to train a recogniser on."""
