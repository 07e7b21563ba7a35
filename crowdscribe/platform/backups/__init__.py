"""A whole site as one ZIP file, which restores into either database and either storage."""
