"""Fusing a machine's draft with people's answers, and learning how far to trust it."""
