"""Explains failures by matching the catalogue's `failures` against a log and a host's facts."""
