"""Live events, typed words and their captions."""
