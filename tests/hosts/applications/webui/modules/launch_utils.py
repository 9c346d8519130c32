import json
import os
import subprocess
import sys
from os.path import join
from pathlib import Path

from modules.cmd_args import args
from modules.paths_internal import extensions_dir, script_path


def run_pip(command):
    if not args.skip_install:
        subprocess.run([sys.executable, "-m", "pip", *command.split()], check=True)


def list_extensions(settings_file):
    settings, disabled = Path(settings_file), []
    try:
        disabled = json.loads(settings.read_text()).get("disabled_extensions", []) if settings.exists() else []
    except ValueError:
        settings.replace(join(script_path, "tmp", "config.json"))
    return [folder.name for folder in Path(extensions_dir).iterdir() if folder.name not in disabled]


def run_extension_installer(folder):
    if (installer := Path(folder, "install.py")).exists():
        subprocess.run([sys.executable, installer], env=os.environ | {"PYTHONPATH": script_path}, check=True)


def start():
    if not args.skip_prepare_environment:
        sys.exit("Installing torch and torchvision")
    import webui

    webui.main()
