"""flash-attn 4, a pre-release that compiles its kernels when they are first called."""

from dataclasses import replace

from labrig.api import Choice, Context, Proof, Source, Unsuitable, WheelBuild

from ..torch.extensions import TorchLibrary, from_source, known_releases, must_compile, require_nvidia, wheel_choice
from .flash_attn import UPSTREAM


class FlashAttention4(TorchLibrary):
    name = "flash-attn-4"
    auto = False
    # Its files replace the older ones in flash-attn 2's `flash_attn/cute`.
    after = ("flash-attn", "xformers")
    upstream = UPSTREAM
    pinned_by = ("flash_attn_4_version",)

    def choose(self, context: Context) -> Choice:
        row = known_releases(context, "flash_attn_4")[0]
        require_nvidia(context, oldest=row["oldest_target"])
        if "xformers" in context.chosen and "flash-attn" not in context.chosen:
            message = "xformers would mistake flash-attn-4 for flash-attn 2, and fail to import"
            raise Unsuitable("xformers-conflict", message, "add flash-attn to the stack, or take xformers out")

        is_cuda_13 = context.chosen["torch"].facts["runtime"].startswith("13.")
        requirement, version = self.name + "[cu13]" * is_cuda_13, row["version"]
        choice = wheel_choice(requirement, version, "listed in the stack; its kernels are compiled on first use")
        proof = Proof("flash_attn", {"kernels": "4"}, seconds=1200)
        choice = replace(choice, evidence=context.evidence(row, "cuda"), proof=proof, python=row["python"])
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
