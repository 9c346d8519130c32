"""xformers. A wheel is used only if it suits this torch and its CUDA release, since a wrong wheel still imports."""

from collections.abc import Iterator
from dataclasses import replace

from labrig.api import (
    FROM_SOURCE,
    Choice,
    Context,
    Index,
    Packages,
    Patch,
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
    compiled,
    known_releases,
    must_compile,
    omit_remedy,
    require_nvidia,
)

_HOPPER = "sm_90"


class Xformers(TorchLibrary):
    name = "xformers"
    upstream = "https://github.com/facebookresearch/xformers"
    pinned_by = ("xformers_version", *TORCH_PINS)

    def choose(self, context: Context) -> Choice:
        require_nvidia(context)
        row, torch = _release(context), context.chosen["torch"]
        version, is_fork = row["version"], bool(context.source)
        choice = Choice(
            "wheel",
            "",
            version,
            installed_patches=tuple(_patches(context, version)),
            proof=Proof("xformers", {"fa3": []}),
            # If xformers or flash-attn is a fork, the versions mean nothing, so the proof decides.
            env={"XFORMERS_IGNORE_FLASH_VERSION_CHECK": "1"} if is_fork or _has_flash_attn_fork(context) else {},
            pin={"version": version},
            facts={"flash_attn": "" if is_fork else row["flash_attn"], "has_flash_attn_3": row["has_flash_attn_3"]},
        )
        if must_compile(context, version):
            return _compile(context, choice, row, "as the settings ask")
        require_nvidia(context, oldest=row["oldest_target"])
        _check_flash_attn(context, row)
        if context.settings["build_policy"] == FROM_SOURCE:
            return _compile(context, choice, row, f"because build_policy is {FROM_SOURCE}")
        if context.machine.processor != "x86_64":
            return _compile(context, choice, row, f"because there is no wheel for {context.machine.processor}")
        suited_torch = row.get("wheels_suit", f"=={row['built_for']}")
        if within(torch.version or "0", suited_torch) and torch.variant in row["wheels"]:
            return _wheel(context, choice, row)
        return _compile(context, choice, row, f"because no wheel suits torch {torch.version}+{torch.variant}")


def _release(context: Context) -> Row:
    rows, torch = known_releases(context, "xformers"), context.chosen["torch"].version or "0"
    if row := next((row for row in rows if within(torch, row["torch"])), rows[0] if context.source else None):
        return row
    message = f"xformers {rows[0]['version']} is for torch {rows[0]['torch']}, not {torch}"
    raise Unsuitable("wrong-torch", message, f"set xformers_version: auto, or {omit_remedy(context)}")


def _will_have_flash_attn(context: Context) -> bool:
    """Predict whether flash-attn will be in the stack, since flash-attn chooses after xformers."""
    settings, oldest = context.settings, context.catalogue.rows("flash_attn")[0]["cuda_targets"][0]
    is_automatic = settings["stack"] == "auto" and "flash-attn" not in settings["stack_exclude"]
    return "flash-attn" in context.listed or (is_automatic and min(map(numbers, context.targets)) >= numbers(oldest))


def _has_flash_attn_fork(context: Context) -> bool:
    return _will_have_flash_attn(context) and any(context.settings[f"flash_attn_{key}"] for key in ("source", "ref"))


def _check_flash_attn(context: Context, row: Row) -> None:
    """Raise Unsuitable if the site has asked for a flash-attn that cannot be loaded beside this xformers."""
    is_fixed = _will_have_flash_attn(context) and not _has_flash_attn_fork(context)
    wanted = context.settings.pinned("flash_attn_version") if is_fixed else None
    if wanted and len(numbers(wanted)) > 2 and not within(wanted, row["flash_attn"]):
        message = (
            f"xformers {row['version']} cannot be imported with flash-attn {wanted}, and needs {row['flash_attn']}"
        )
        raise Unsuitable("flash-attn-conflict", message, f"change flash_attn_version, or {omit_remedy(context)}")
    if row["has_flash_attn_3"] and "flash-attn-3" in context.listed:
        message = f"xformers {row['version']} includes flash-attn-3, and two copies cannot be loaded together"
        raise Unsuitable("flash-attn-conflict", message, "take xformers or flash-attn-3 out of the stack")


def _has_blackwell(context: Context) -> bool:
    return max(map(numbers, context.targets)) > numbers(_HOPPER)


def _patches(context: Context, version: str) -> Iterator[Patch]:
    if _has_blackwell(context):
        yield from context.patches("no FA3 on Blackwell", version)
        yield from context.patches("a fallback on Blackwell", version)
    if context.settings["xformers_log_kernel"]:
        yield from context.patches("log the kernel", version)


def _wheel(context: Context, choice: Choice, row: Row) -> Choice:
    torch, wanted = context.chosen["torch"], f"xformers=={row['version']}"
    if _has_blackwell(context):
        choice = replace(
            choice, remarks=("FlashAttention 3 is off, because it fails on Blackwell",) * row["has_flash_attn_3"]
        )
    elif fa3 := [target for target in context.targets if target in row["fa3_on"]]:
        remark = f"fp16 and bf16 use FlashAttention 3 on {', '.join(fa3)}"
        choice = replace(choice, remarks=(remark,), proof=Proof("xformers", {"fa3": fa3}))

    vendor_index = context.catalogue.rows("torch_variants", name=torch.variant)[0]["index"]
    mirrors = list(filter(None, [context.settings["torch_index_url"]]))
    is_in_default_index = torch.variant in row["default_index_suits"]
    if context.live_part and "artefact" not in context.live_part:
        # The live xformers was installed straight from an index, and a live install is kept.
        indexes = [*(Index("the vendor's index", (wanted,), url) for url in (*mirrors, vendor_index))]
        indexes += [Index("the default index", (wanted,))] * is_in_default_index
        return replace(choice, why="the wheel is already installed", install=Packages(tuple(indexes), (wanted,)))
    wheels = [Prebuilt(Source.wheel(wanted, "PyTorch's index", *mirrors, vendor_index), evidence="documented")]
    if is_in_default_index:
        wheels.append(Prebuilt(Source.wheel(wanted, "the default index", None), evidence=row["evidence"]))
    return _compile(context, choice, row, "in place of the wheel", tuple(wheels))


def _compile(context: Context, choice: Choice, row: Row, reason: str, wheels: tuple[Prebuilt, ...] = ()) -> Choice:
    choice = replace(
        choice, why=f"compiled {reason}", evidence=context.evidence(row, "compiled", row["source_evidence"])
    )
    # Its copy of FA3 is built only for exactly 8.0 and 9.0a, and the rest of Ampere and Ada runs that code.
    targets = sorted({"sm_80" if row["has_flash_attn_3"] and sm.startswith("sm_8") else sm for sm in context.targets})
    recipe = WheelBuild(
        (Source.sdist("xformers", row["version"], row["sha256"]),),
        "xformers",
        against=("torch",),
        requires=("setuptools", "wheel", "ninja", "numpy"),
        env={"TORCH_CUDA_ARCH_LIST": arch_list(targets).replace("9.0", "9.0a"), "XFORMERS_BUILD_TYPE": "Release"},
        prebuilt=wheels,
        megabytes_per_job=7168 if row["has_flash_attn_3"] else 4096,
        disk_megabytes=8000 if row["has_flash_attn_3"] else 2000,
    )
    return compiled(context, choice, recipe, targets)
