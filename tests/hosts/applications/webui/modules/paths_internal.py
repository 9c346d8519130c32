import argparse
import os
import shlex
import sys
from pathlib import Path

sys.argv += shlex.split(os.environ.get("COMMANDLINE_ARGS", ""))
script_path = str(Path(__file__).parent.parent)

_parser = argparse.ArgumentParser(add_help=False)
_parser.add_argument("--data-dir", default=script_path)
data_path = _parser.parse_known_args()[0].data_dir
models_path, extensions_dir = f"{data_path}/models", f"{data_path}/extensions"
config_states_dir = f"{script_path}/config_states"
