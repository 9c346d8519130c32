"""Proves generations, switches between generations, and prunes old generations."""
