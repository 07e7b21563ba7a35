"""Trigram language models."""
