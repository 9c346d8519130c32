"""PyTorch, and helpers for the libraries that are built against PyTorch."""
