"""`labrig-env`, the command for a host's users. It runs with the caller's rights."""
