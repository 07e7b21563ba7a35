"""The steps of a running experiment."""
