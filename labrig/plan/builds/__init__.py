"""Plans how a host gets each build: from a cache, a download or a compile."""
