"""The attention libraries: flash-attn, xformers and SageAttention."""
