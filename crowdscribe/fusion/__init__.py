"""Alignment of answers, reliability scores and voting."""
