"""Probes hosts, and runs the steps of their plans through pyinfra."""
