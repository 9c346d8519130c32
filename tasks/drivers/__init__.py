"""NVIDIA's and AMD's drivers."""
