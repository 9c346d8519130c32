"""Measure how long a deploy takes when there is nothing to do. docs/reference/benchmarks.md has the method."""
