"""Launching and running a batch, and who may work on it."""
