"""Experiments that fine-tune a neural model, round after round."""
