"""Measure how long a deploy takes when there is nothing to do. docs/speed.md has the method and the figures."""
