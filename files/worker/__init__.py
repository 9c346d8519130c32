"""The code that runs on hosts. It needs Python 3.10 or later, and no package outside the worker zip."""
