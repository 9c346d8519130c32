"""ComfyUI and the Stable Diffusion WebUIs."""
