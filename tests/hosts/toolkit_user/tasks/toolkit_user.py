"""A task that asks for a toolkit as llama.cpp does, and compiles nothing."""

from labrig.api import Choice, Component, cuda_toolkit, rocm_toolkit


class ToolkitUser(Component):
    name = "toolkit-user"

    def choose(self, context):
        toolkit = cuda_toolkit(context) if context.vendor == "nvidia" else rocm_toolkit(context, "6.3")
        return Choice("keep", str(toolkit), steps=toolkit.steps)
