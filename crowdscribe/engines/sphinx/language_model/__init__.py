"""Sphinx's language models: their files, and adapting them."""
