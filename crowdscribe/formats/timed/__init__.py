"""Timed transcripts of whole recordings, as other recognisers write them."""
