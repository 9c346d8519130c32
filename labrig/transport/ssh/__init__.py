"""Reaches a host as OpenSSH would: by its configuration, through its jump hosts, and with its known hosts."""
