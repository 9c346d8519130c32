import os

os.makedirs(os.path.join(scripts.basedir(), "presets"), exist_ok=True)
