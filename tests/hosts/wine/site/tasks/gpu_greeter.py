"""A task that builds the greeter with the toolkit, tools and libraries that a llama.cpp backend needs."""

from labrig_tasks.llama_cpp.backends import choose_backends

from labrig.api import Choice, CMakeBuild, Component, Proof, SourceRequest


class GpuGreeter(Component):
    name = "gpu-greeter"

    def source(self, settings, catalogue):
        return SourceRequest("greeter")

    def choose(self, context):
        (backend,) = choose_backends(context, "0")
        toolkit = backend.sdk and backend.sdk.toolkit
        recipe = CMakeBuild(
            (context.source,),
            {"GREETING": f"hello-{backend.name}"},
            ("greet",),
            env=backend.env,
            toolkit=toolkit,
            libraries=backend.libraries,
            search_path=backend.search_path,
        )
        tools = context.require(*context.system.compilers(toolkit), "CMake", "Ninja or make")
        return Choice(
            "build", backend.why, "1", install=recipe, proof=Proof("greeter"), tools=tools, steps=backend.steps
        )
