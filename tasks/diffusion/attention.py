"""Chooses the attention that ComfyUI uses."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

from labrig.api import BASELINE, AttentionBench, AttentionUse, Choice, Context, Mode, Refusal, Step

from .ranking import PYTORCH, Ranking

# xformers has no flag: it is used whenever it imports, and older releases put it before flash.
ATTENTION = {
    "sage": Mode("sage", ("--use-sage-attention",), "sageattention"),
    "flash": Mode("flash", ("--use-flash-attention", "--disable-xformers"), "flash-attn"),
    "xformers": Mode("xformers", (), "xformers"),
    PYTORCH: Mode(PYTORCH, ("--use-pytorch-cross-attention", "--disable-xformers")),
}
# ComfyUI gives torch's kernels an order of its own, so torch alone can be faster than torch in ComfyUI.
_USE = AttentionUse(
    BASELINE, "comfy.ops.scaled_dot_product_attention", {"TORCH_ROCM_AOTRITON_ENABLE_EXPERIMENTAL": "1"}
)


@dataclass(frozen=True)
class Attention:
    """The modes to try in order, the mode that is expected to pass, the plan's reason, and any step that measures."""

    order: list[str]
    chosen: str
    remark: str = ""
    step: Step | None = None

    @property
    def modes(self) -> tuple[Mode, ...]:
        return tuple(ATTENTION[name] for name in self.order)

    def added_to(self, choice: Choice) -> Choice:
        return replace(
            choice,
            why=f"with {self.chosen} attention",
            remarks=(self.remark,) if self.remark else (),
            afterwards=(self.step,) if self.step else (),
            attention=replace(_USE, chosen=ATTENTION[self.chosen].needs or BASELINE),
        )


def choose_attention(context: Context) -> Attention:
    sage = context.chosen.get("sageattention")
    usable = {name: mode.needs for name, mode in ATTENTION.items() if mode.needs and mode.needs in context.chosen}
    if sage and sage.proof and sage.proof.options["series"] == 3:
        del usable["sage"]
    if not (wanted := context.own("attention")):
        return _automatic(context, usable)
    if wanted not in (*usable, PYTORCH):
        message = "--use-sage-attention is for SageAttention 1 and 2"
        raise Refusal("wrong-attention", message, "choose version 3 in a workflow, with KJNodes")
    return Attention([wanted], wanted)


def _automatic(context: Context, usable: Mapping[str, str]) -> Attention:
    """Choose among the `usable` modes, which are given with their libraries. Until they are measured, nothing moves."""
    # SageAttention rounds to 8 bits, which changes the images, so the site must have listed it by name.
    allowed = [name for name, library in usable.items() if name != "sage" or library in context.listed]
    bench = AttentionBench(context, _USE)
    live = bench.live.parts.get(context.task, {}) if bench.live else {}
    # A record that names its mode alone was made by trying every allowed mode.
    order = [name for name in live.get("modes", allowed if "mode" in live else ()) if name in allowed] + [PYTORCH]
    in_use = live["mode"] if live.get("mode") in order else order[0]
    if not allowed:
        return Attention(order, in_use)

    if record := bench.record:
        if record["failure"]:
            remark = f"the benchmark failed, and `labrig bench attention` runs it again: {record['failure']}"
            return Attention(order, in_use, remark)
        ranking = Ranking(record, usable, allowed, failed=order[: order.index(in_use)])
        if not ranking.baselines:
            return Attention(
                order,
                in_use,
                "the libraries could not be compared, because torch's own attention failed at every shape",
            )
        if not ranking.confirms(in_use):
            ranking = replace(ranking, failed=())
            order = ranking.order()
            in_use = order[0]
        return Attention(order, in_use, ranking.explain(in_use))

    names = " and ".join(allowed)
    if bench.live and not any(usable[name] in bench.libraries for name in allowed):
        return Attention(order, in_use, f"{names} will be measured once installed")
    if step := bench.step(f"comfyui_attention is auto, and labrig has not measured {names} on this GPU and build"):
        return Attention(
            order, in_use, f"{names} will be measured against torch's own attention, and the fastest will be used", step
        )
    return Attention(order, in_use, f"a later deploy measures {names}, because {bench.why_deploy_waits}")
