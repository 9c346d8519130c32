"""Chooses the attention that ComfyUI uses."""

from labrig.api import Context, Mode, Refusal

# In order of preference. xformers has no flag: it is used whenever it imports, and older releases put it before flash.
ATTENTION = {
    "sage": Mode("sage", ("--use-sage-attention",), "sageattention"),
    "flash": Mode("flash", ("--use-flash-attention", "--disable-xformers"), "flash-attn"),
    "xformers": Mode("xformers", (), "xformers"),
    "pytorch": Mode("pytorch", ("--use-pytorch-cross-attention", "--disable-xformers")),
}


def attention_modes(context: Context) -> tuple[Mode, ...]:
    sage = context.chosen.get("sageattention")
    usable = {name: mode for name, mode in ATTENTION.items() if mode.needs in (None, *context.chosen)}
    if sage and sage.proof and sage.proof.options["series"] == 3:
        del usable["sage"]
    if not (wanted := context.own("attention")):
        # SageAttention rounds to 8 bits, which changes the images, so the site must have listed it by name.
        return tuple(mode for name, mode in usable.items() if name != "sage" or mode.needs in context.listed)
    if wanted not in usable:
        message = "--use-sage-attention is for SageAttention 1 and 2"
        raise Refusal("wrong-attention", message, "choose version 3 in a workflow, with KJNodes")
    return (usable[wanted],)
