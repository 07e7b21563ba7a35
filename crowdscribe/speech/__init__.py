"""Audio, Sphinx models, forced alignment, adaptation and decoding."""
