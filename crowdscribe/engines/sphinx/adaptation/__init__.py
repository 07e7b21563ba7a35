"""Adapt an acoustic model: align, accumulate statistics, estimate, and repeat."""
