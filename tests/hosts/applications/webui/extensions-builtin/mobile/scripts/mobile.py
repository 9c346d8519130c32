"""A built-in extension that needs nothing."""
