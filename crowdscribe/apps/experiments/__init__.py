"""Experiments and the WER dashboard."""
