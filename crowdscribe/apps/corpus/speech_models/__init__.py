"""A project's speech models: storing, choosing and running them."""
