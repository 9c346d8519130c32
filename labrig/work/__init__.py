"""The types with which systems, tasks and the planner describe work on a host."""
