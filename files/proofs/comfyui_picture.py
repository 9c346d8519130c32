"""Has ComfyUI make a picture from a prompt, through its API, with a model of random weights."""

import json
import time
from typing import Any
from urllib.parse import urlencode

from proofs import diffusion_model
from proofs.harness import check
from proofs.web import DATA, Server
from proofs.web_checks import expect_picture

_SIZE, _MODEL = 128, "labrig-proof.safetensors"
_MODELS = DATA / "labrig-models"


def model_flags() -> list[str]:
    """Return the flags with which ComfyUI finds the proof's models, wherever the site has put its own."""
    paths = {"labrig": {"checkpoints": "checkpoints", "text_encoders": "text_encoders"}}
    _MODELS.mkdir(parents=True)
    (_MODELS / "paths.yaml").write_text(json.dumps(paths), encoding="utf-8")
    return ["--extra-model-paths-config", str(_MODELS / "paths.yaml")]


def write_models() -> None:
    diffusion_model.write_checkpoint(_MODELS / "checkpoints" / _MODEL)
    diffusion_model.write_text_encoder(_MODELS / "text_encoders" / _MODEL)


def check_picture(server: Server) -> None:
    with check("picture") as result:
        job = server.json("/prompt", {"prompt": _workflow()})["prompt_id"]
        while not (history := server.json(f"/history/{job}")):
            time.sleep(0.2)
        for kind, details in history[job]["status"]["messages"]:
            if kind == "execution_error":
                server.fail(f"{details['node_type']} failed: {details['exception_message'].strip()}")
        (picture,) = history[job]["outputs"]["save"]["images"]
        expect_picture(server.content(f"/view?{urlencode(picture)}"), (_SIZE, _SIZE))
        result.message = f"generated an image of {_SIZE} by {_SIZE} pixels"


def _workflow() -> dict[str, Any]:
    def node(kind: str, **inputs: object) -> dict[str, Any]:
        return {"class_type": kind, "inputs": inputs}

    sampling = {"seed": 0, "steps": 2, "cfg": 2.0, "sampler_name": "euler", "scheduler": "normal", "denoise": 1.0}
    prompts = {"positive": ["positive", 0], "negative": ["negative", 0]}
    return {
        "checkpoint": node("CheckpointLoaderSimple", ckpt_name=_MODEL),
        "clip": node("CLIPLoader", clip_name=_MODEL, type="stable_diffusion"),
        "text": node("CLIPTextEncode", clip=["clip", 0], text="a workstation in a lab"),
        "positive": node("LabrigWiden", conditioning=["text", 0], width=diffusion_model.CONTEXT),
        # With a negative prompt of zeros, SageAttention 2 would divide by zero.
        "other text": node("CLIPTextEncode", clip=["clip", 0], text="blurred"),
        "negative": node("LabrigWiden", conditioning=["other text", 0], width=diffusion_model.CONTEXT),
        "empty": node("EmptyLatentImage", width=_SIZE, height=_SIZE, batch_size=1),
        "sample": node("KSampler", model=["checkpoint", 0], latent_image=["empty", 0], **prompts, **sampling),
        "decode": node("VAEDecode", samples=["sample", 0], vae=["checkpoint", 2]),
        "save": node("SaveImage", images=["decode", 0], filename_prefix="labrig"),
    }
