"""Public links, and how people become transcribers."""
