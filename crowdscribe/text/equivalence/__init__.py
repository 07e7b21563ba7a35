"""Which wordings say the same, and which words must not change."""
