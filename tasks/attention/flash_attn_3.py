"""flash-attn 3, for Hopper. It is a separate package, in the `hopper` folder of flash-attn's repository."""

from labrig.api import Choice, Context, Prebuilt, Proof, Row, Source, Unsuitable, WheelBuild, within

from ..torch.builds import TORCH_PINS
from ..torch.extensions import TorchLibrary, compiled, known_releases, require_git, require_nvidia
from .flash_attn import ALWAYS_COMPILE, MEGABYTES_PER_JOB, REQUIRES, UPSTREAM
from .wheels import ordered_wheels


class FlashAttention3(TorchLibrary):
    name = "flash-attn-3"
    after = ("xformers",)
    upstream = UPSTREAM
    pinned_by = ("flash_attn_3_version", *TORCH_PINS)

    def choose(self, context: Context) -> Choice:
        row = known_releases(context, "flash_attn_3")[0]
        require_nvidia(context, only=row["targets"])
        require_git(context, asked_for=self.name in context.listed)
        if (xformers := context.chosen.get("xformers")) and xformers.facts["has_flash_attn_3"]:
            message = f"xformers {xformers.version} includes flash-attn-3, and two copies cannot be loaded together"
            raise Unsuitable("xformers-conflict", message, "take xformers or flash-attn-3 out of the stack")

        recipe = WheelBuild(
            (Source.git(UPSTREAM, row["commit"]),),
            self.name,
            folder="hopper",
            against=("torch",),
            requires=REQUIRES,
            env={**ALWAYS_COMPILE, "FLASH_ATTENTION_DISABLE_SM80": "TRUE", "NVCC_THREADS": "1"},
            patches=context.patches("the host's nvcc", row["version"]),
            prebuilt=ordered_wheels(context, row["version"], _pytorch_wheel(context, row)),
            megabytes_per_job=MEGABYTES_PER_JOB,
            disk_megabytes=12000,
        )
        choice = Choice(
            "build",
            "compiled for Hopper",
            row["version"],
            evidence=context.evidence(row, "cuda"),
            proof=Proof("flash_attn", {"kernels": "3"}),
            pin={"version": row["version"]},
        )
        return compiled(context, choice, recipe)


def _pytorch_wheel(context: Context, row: Row) -> list[Prebuilt]:
    torch, wheel = context.chosen["torch"], row["wheel"]
    if context.machine.processor == "aarch64":
        wheel = wheel.get("aarch64")
    if not wheel or torch.variant not in wheel["variants"] or not within(torch.version or "0", wheel["torch"]):
        return []
    url = wheel["url"].format(cuda=torch.variant)
    if context.machine.windows:
        url = url.replace("manylinux_2_28_x86_64", "win_amd64")
    return [Prebuilt(Source.archive(url))]
