"""Stored scores, consensus and transcriber skill."""
