"""Flags, decisions, pay and corrections."""
