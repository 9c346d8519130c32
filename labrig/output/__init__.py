"""A run's output, for people and as JSON."""
