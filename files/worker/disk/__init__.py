"""Measures an install root, and frees its disk for `labrig prune`."""
