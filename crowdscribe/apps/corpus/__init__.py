"""Recordings, clips, speakers, gold and speech models."""
