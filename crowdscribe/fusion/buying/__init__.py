"""Buying only the answers that help."""
