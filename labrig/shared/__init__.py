"""Code that both the controller and the worker run. It is sent to hosts in the worker zip."""
