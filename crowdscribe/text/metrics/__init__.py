"""Measures of a transcript against its reference."""
