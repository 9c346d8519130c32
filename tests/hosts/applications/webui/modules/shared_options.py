import json
from pathlib import Path

from modules.cmd_args import args

OptionInfo = str

options = {"live_previews_enable": True, "show_progress_type": OptionInfo("Approx NN")}
if (_file := Path(args.ui_settings_file)).exists():
    options |= json.loads(_file.read_text())
