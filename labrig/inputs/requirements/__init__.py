"""Reads the Python packages that a site asks for."""
