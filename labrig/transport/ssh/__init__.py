"""Connects to a host as OpenSSH would, with its configuration, jump hosts and known hosts."""
