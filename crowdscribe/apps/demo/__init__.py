"""The demo project: synthesised voices and simulated transcribers."""
