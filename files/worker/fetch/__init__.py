"""Gets sources and other files onto the host, and unpacks archives."""
