"""Puts the stack into an install that somebody else made."""
