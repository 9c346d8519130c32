"""The classes that a task is written against, and the loader of tasks."""
