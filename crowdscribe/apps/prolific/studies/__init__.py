"""A study: its terms, what a requester asks of it, and keeping Prolific in step."""
