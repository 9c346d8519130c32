"""Turns a machine, its settings, the catalogue and the lock into steps. It uses no pyinfra, network or clock."""
