"""flash-attn 4, a pre-release that compiles its kernels when they are first called."""

from labrig.api import ALL_SETTINGS, Choice, Component, Context, Index, Packages, Proof, Source, Unsuitable, WheelBuild

from ..torch.extensions import from_source, known_releases, must_compile, require_nvidia
from .flash_attn import UPSTREAM


class FlashAttention4(Component):
    name = "flash-attn-4"
    auto = False
    needs = ("torch",)
    # Its files replace the older ones in flash-attn 2's `flash_attn/cute`.
    after = ("flash-attn", "xformers")
    takes = ALL_SETTINGS
    upstream = UPSTREAM
    pinned_by = ("flash_attn_4_version",)

    def choose(self, context: Context) -> Choice:
        row = known_releases(context, "flash_attn_4")[0]
        require_nvidia(context, oldest=row["oldest_target"])
        if "xformers" in context.chosen and "flash-attn" not in context.chosen:
            message = "xformers would take its files for flash-attn 2's, and fail to import"
            raise Unsuitable("xformers-conflict", message, "add flash-attn to the stack, or take xformers out")

        is_cuda_13 = context.chosen["torch"].facts["runtime"].startswith("13.")
        requirement, version = self.name + "[cu13]" * is_cuda_13, row["version"]
        choice = Choice(
            "wheel",
            "as asked; its kernels are compiled at their first call",
            version,
            evidence=context.evidence(row, "cuda"),
            install=Packages((Index("the default index", (f"{requirement}=={version}",)),)),
            proof=Proof("flash_attn", {"kernels": "4"}, seconds=1200),
            python=row["python"],
            pin={"version": version},
        )
        if not must_compile(context, version):
            return choice
        recipe = WheelBuild(
            (Source.sdist(self.name, version),),
            requirement,
            folder="flash_attn/cute" if context.source else "",
            requires=("setuptools", "setuptools-scm", "wheel"),
            # A shallow clone has no tags to take a version from.
            env={"SETUPTOOLS_SCM_PRETEND_VERSION": version},
        )
        return from_source(context, choice, recipe)
