"""The run of `pyinfra inventory.py deploy.py`, and what a site's own operations see of labrig."""
