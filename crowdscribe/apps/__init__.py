"""The site's Django apps: its state, pages and jobs."""
