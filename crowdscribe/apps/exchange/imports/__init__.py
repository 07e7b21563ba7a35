"""Bringing answers, audio and gold into a project."""
