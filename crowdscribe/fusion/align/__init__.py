"""Lining a clip's answers up in slots."""
