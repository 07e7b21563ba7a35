"""Finding who speaks when in one channel."""

MOST_SPEAKERS = 20  # that may be asked for
