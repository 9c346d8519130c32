import argparse

from modules.paths_internal import data_path

_SWITCHES = """skip-prepare-environment skip-install skip-version-check no-download-sd-model dump-sysinfo api
    api-server-stop xformers opt-sdp-attention attention-pytorch always-cpu no-half"""
_VALUES = "data-dir models-dir ckpt ckpt-dir vae-dir lora-dir precision gradio-auth-path subpath"

parser = argparse.ArgumentParser()
for name in _SWITCHES.split():
    parser.add_argument(f"--{name}", action="store_true")
for name in _VALUES.split():
    parser.add_argument(f"--{name}")
parser.add_argument("--ui-settings-file", default=f"{data_path}/config.json")
parser.add_argument("--gradio-allowed-path", action="append", default=[data_path])
parser.add_argument("--use-cpu", nargs="+", default=[])
parser.add_argument("--server-name", default="127.0.0.1")
parser.add_argument("--port", type=int, default=7860)
args = parser.parse_args()
