"""A stand-in for CLIP, which the WebUIs import from a cloned tree."""
