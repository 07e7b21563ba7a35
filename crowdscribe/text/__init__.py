"""Normalisation, error rates and n-gram models."""
