"""Fills a new generation with Python packages, source trees or programs."""
