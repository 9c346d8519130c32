"""Runs the proofs again on the live generations, as testinfra checks."""
