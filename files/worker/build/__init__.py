"""Compiles programs and wheels, and stores the results."""
