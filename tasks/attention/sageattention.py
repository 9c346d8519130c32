"""SageAttention: 2 and 2++ where their CUDA kernels are available, or else 1, which needs only Triton; 3 on request."""

from dataclasses import replace

from labrig.api import (
    PREBUILT_ONLY,
    Choice,
    Context,
    ManyJobs,
    Prebuilt,
    Proof,
    Row,
    Source,
    Unsuitable,
    WheelBuild,
    numbers,
    within,
)

from ..torch.builds import TORCH_PINS
from ..torch.extensions import (
    TorchLibrary,
    arch_list,
    backend,
    compiled,
    from_source,
    known_releases,
    must_compile,
    omit_remedy,
    require_git,
    require_nvidia,
    wheel_choice,
)
from .wheels import ordered_wheels

UPSTREAM = "https://github.com/thu-ml/SageAttention"


class SageAttention(TorchLibrary):
    name = "sageattention"
    needs = ("torch", "triton")
    upstream = UPSTREAM
    pinned_by = ("sageattention_version", *TORCH_PINS)

    def choose(self, context: Context) -> Choice:
        if backend(context) == "hip" and self.name not in context.listed:
            message = "sageattention officially supports only NVIDIA GPUs; list it in the stack to try version 1"
            raise Unsuitable("needs-nvidia", message, omit_remedy(context))
        rows = [row for row in known_releases(context, "sageattention") if context.own("version") or row["auto"]]
        # The newest series comes first even if another host has locked version 1. A live version is kept.
        rows.sort(key=lambda row: -numbers(row["version"])[0])
        if not context.source:
            rows = [row for row in rows if row["version"] == context.live_pin.get("version")] or rows
        errors: list[Unsuitable] = []
        for row in rows[:1] if context.source and backend(context) == "cuda" else rows:
            try:
                return _choose(context, row, [f"not {rows[0]['version']}, because {error}" for error in errors[:1]])
            except Unsuitable as error:
                errors.append(error)
        raise errors[0]


def _choose(context: Context, row: Row, remarks: list[str]) -> Choice:
    version, series = row["version"], numbers(row["version"])[0]
    why = "; ".join(
        [
            "version 1, which uses Triton kernels" if series == 1 else f"compiled for {', '.join(context.targets)}",
            *remarks,
        ]
    )
    evidence = context.evidence(row, backend(context), "documented" if backend(context) == "hip" else None)
    proof = Proof("sageattention", {"series": series})
    choice = replace(wheel_choice("sageattention", version, why), evidence=evidence, proof=proof)
    if series > 1:
        overrides = context.system.rows("sageattention", version=version) if context.machine.windows else []
        recipe = _recipe(context, {**row, **overrides[0]} if overrides else row)
        return compiled(context, choice, recipe, asks_for_cxx17=not overrides)
    if must_compile(context, version):
        source = Source.sdist("sageattention", version, row["sha256"])
        return from_source(context, choice, WheelBuild((source,), "sageattention"))
    return choice


def _recipe(context: Context, row: Row) -> WheelBuild:
    require_nvidia(context, only=row["targets"])
    if len(context.targets) > 1 and (exclusive := set(context.targets) & set(row["built_alone"])):
        raise Unsuitable(
            "mixed-gpus",
            f"the kernels for {min(exclusive)} cannot be built together with another GPU's",
            "set gpu_arch to one architecture",
        )
    community = _community_wheel(context, row)
    prebuilt = ordered_wheels(context, row["version"], (), community)
    in_wheelhouse = context.wheelhouse and any(context.wheelhouse.glob(f"{row['package']}-{row['version']}+*.whl"))
    is_asked_for = context.own("version") or (community and context.settings["community_wheels"]) or in_wheelhouse
    require_git(context, asked_for=bool(is_asked_for))
    is_settled = prebuilt or context.live_pin or context.own("version") or must_compile(context, row["version"])
    if context.settings["build_policy"] == PREBUILT_ONLY and not is_settled:
        raise Unsuitable(
            "not-prebuilt", f"no wheel suits this host, and build_policy is {PREBUILT_ONLY}", omit_remedy(context)
        )
    return WheelBuild(
        (Source.git(UPSTREAM, row["commit"]),),
        row["package"],
        folder=row["folder"],
        against=("torch",),
        requires=("setuptools", "wheel", "packaging", "ninja"),
        # By default setup.py builds its four extensions in parallel, each with all the jobs.
        env={"TORCH_CUDA_ARCH_LIST": arch_list(context.targets), "EXT_PARALLEL": "1"},
        vendored={folder: Source.git(repo["git"], repo["commit"]) for folder, repo in row["vendored"].items()},
        prebuilt=prebuilt,
        # Built in turn, the extensions leave most cores idle. Together they have ten files for nvcc.
        many_jobs=ManyJobs(10, {"EXT_PARALLEL": "4"}),
        # The largest process has taken 3 GB, and nvcc compiles for all targets at once.
        megabytes_per_job=3584 * len(context.targets),
        disk_megabytes=3000,
    )


def _community_wheel(context: Context, row: Row) -> list[Prebuilt]:
    wheel, torch = row.get("community_wheel"), context.chosen["torch"]
    if not wheel or torch.variant not in wheel["sha256"] or not within(torch.version or "0", wheel["torch"]):
        return []
    return [Prebuilt(Source.archive(wheel["url"].format(cuda=torch.variant), wheel["sha256"][torch.variant]))]
