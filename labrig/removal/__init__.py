"""Removes from a host what labrig has added."""
