"""Fusing partial typing into captions."""
