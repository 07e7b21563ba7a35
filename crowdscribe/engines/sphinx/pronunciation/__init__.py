"""Dictionaries, and guesses for the words that they lack."""
