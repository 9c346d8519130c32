import argparse
from pathlib import Path

parser = argparse.ArgumentParser()
parser.add_argument("--listen", default="127.0.0.1")
parser.add_argument("--port", type=int, default=8188)
parser.add_argument("--base-directory")
parser.add_argument("--database-url", default=f"sqlite:///{Path(__file__).parents[1]}/user/comfyui.db")
parser.add_argument("--preview-method")
parser.add_argument("--verbose", default="INFO")
parser.add_argument("--extra-model-paths-config", nargs="+", action="extend", default=[])
for kind in ("input", "output", "temp", "user"):
    parser.add_argument(f"--{kind}-directory")
for flag in ("--cpu", "--enable-manager", "--disable-xformers", "--quick-test-for-ci"):
    parser.add_argument(flag, action="store_true")
attention = parser.add_mutually_exclusive_group()
for flag in ("--use-pytorch-cross-attention", "--use-flash-attention", "--use-sage-attention"):
    attention.add_argument(flag, action="store_true")
args = parser.parse_args()
