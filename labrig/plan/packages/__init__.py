"""Plans an environment's Python packages, in a generation or in an adopted install."""
