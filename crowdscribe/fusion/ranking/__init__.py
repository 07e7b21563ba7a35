"""The trained rankers behind `best`, and every method's confidences."""
