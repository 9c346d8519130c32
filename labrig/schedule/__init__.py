"""Orders the hosts of a run into waves, and records the outcome for each host."""
