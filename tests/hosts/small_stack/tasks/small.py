"""Small components of a site's own. They take the same paths through labrig as torch, flash-attn and llama.cpp."""

from labrig.api import (
    ALL_SETTINGS,
    Choice,
    CMakeBuild,
    Component,
    Fork,
    Index,
    Packages,
    Prebuilt,
    Proof,
    Source,
    SourceRequest,
    WheelBuild,
)


class Units(Component):
    """A real package from the default index."""

    name = "units"
    pinned_by = ("units_version",)
    takes = ("version", "installed_patches")

    def choose(self, context):
        version = context.settings.pinned("units_version") or "4.11.0"
        requirement, fault = f"humanize=={version}", context.settings["units_fault"]
        seconds = 8 if fault == "hang" else 120  # on a busy machine, Wine is slow to start Python
        return Choice(
            "wheel",
            "it is small",
            version,
            install=Packages((Index("the default index", (requirement,)),), (requirement,)),
            proof=Proof("units", {"fault": fault}, seconds=seconds),
            pin={"version": version},
        )


class Doubler(Component):
    """A real C extension, built against units."""

    name = "doubler"
    needs = ("units",)
    takes = ALL_SETTINGS

    def source(self, settings, catalogue):
        return SourceRequest(settings["doubler_source"] or "doubler")

    def choose(self, context):
        url, index = context.settings["doubler_wheel"], context.settings["doubler_index"]
        wheels = [Source.archive(url)] if url else []
        wheels += [Source.wheel("doubler==1.0", "the test's index", index)] if index else []
        recipe = WheelBuild(
            (context.source,),
            "doubler",
            against=("units",),
            options=context.settings["doubler_options"],
            prebuilt=tuple(
                Prebuilt(wheel, targets=tuple(context.settings["doubler_wheel_targets"])) for wheel in wheels
            ),
            targets=tuple(context.settings["doubler_targets"]),
            disk_megabytes=context.settings["doubler_disk"],
        )
        tools = context.require("C compiler")
        return Choice("build", "it is small", "1.0", install=recipe, proof=Proof("doubler"), tools=tools)


class Greeter(Component):
    """A real CMake project."""

    name = "greeter"
    takes = ("source", "ref", "patches", "build_env")

    def source(self, settings, catalogue):
        return SourceRequest(settings["greeter_source"] or "greeter", settings["greeter_ref"])

    def choose(self, context):
        options = {"GREETING": "hello", **context.settings["greeter_options"]}
        programs, fork = ("greet",), None
        if context.settings["greeter_is_old"]:
            options |= {"GGML_LOUD": "ON", "GGML_NEW": "ON"}
            programs = ("greet", "greet-bench")
            fork = Fork({"GGML_LOUD": ["LLAMA_LOUD"], "greet": ["main"]}, ("GGML_NEW",), ("greet",))
        return Choice(
            "build",
            "it is small",
            context.source.identity[:8],
            install=CMakeBuild(
                (context.source,), options, programs, cpu_flags=("sse2",), fork=fork, exported_prefix="GGML_"
            ),
            proof=Proof("greeter"),
            tools=context.require("C compiler", "CMake", "Ninja or make"),
        )
