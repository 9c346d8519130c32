"""Resolves, downloads and caches files on the controller."""
