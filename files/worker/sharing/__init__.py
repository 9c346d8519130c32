"""Lets generations share identical files, so that a change takes little time and little disk."""
