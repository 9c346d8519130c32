"""Connects to hosts and runs commands. All use of pyinfra's and paramiko's internals is here."""
