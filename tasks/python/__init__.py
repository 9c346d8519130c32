"""Python and uv."""
