"""Parakeet TDT and Whisper. `model` and `hub` load quickly; the rest import PyTorch."""
