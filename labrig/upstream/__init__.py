"""Checks the catalogue's rows against the real indexes, servers and repositories."""
