"""Speech recognisers, each behind the protocols of `interface`."""
