"""Reads Ansible's inventory formats, and selects hosts by pattern."""
