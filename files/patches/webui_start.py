"""Added to a WebUI by labrig, and called at the top of its launch.py.

The WebUI expects to own its tree, and to be started by webui.sh. Here the tree is read-only and shared by all users.
"""

import importlib
import os
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

_TREE = Path(__file__).parent
# The WebUI ships these files in its tree, and looks for them in the data folder.
_SHIPPED = ("styles_integrated.csv", "models/karlo/ViT-L-14_stats.th")
_RESTART_STATUS = 75


def prepare() -> None:
    if os.name == "nt" and not os.environ.get("SD_WEBUI_RESTART"):
        _supervise()
    os.environ["SD_WEBUI_RESTART"] = "1"  # otherwise the page offers only "Apply and quit"
    _enable_restart(dict(os.environ), Path.cwd())
    _use_data_folder()
    _prepare_extensions()


def _command() -> list[str]:
    return [sys.executable, *sys.orig_argv[1:]]


def _supervise() -> None:
    """Run the WebUI as a child until it ends for good. On Windows a process cannot replace itself."""
    env = os.environ | {"SD_WEBUI_RESTART": "1"}
    while (status := subprocess.call(_command(), env=env)) == _RESTART_STATUS:
        env["SD_WEBUI_RESTARTING"] = "1"
    sys.exit(status)


def _enable_restart(env: dict[str, str], folder: Path) -> None:
    """Replace the WebUI's restart, which leaves a file in the tree for webui.sh."""

    def restart_program() -> None:
        sys.stdout.flush()
        if os.name == "nt":
            os._exit(_RESTART_STATUS)
        os.chdir(folder)
        os.execve(sys.executable, _command(), env | {"SD_WEBUI_RESTARTING": "1"})  # which opens no second browser tab

    from modules import restart

    restart.restart_program = restart_program


def _use_data_folder() -> None:
    from modules import paths_internal

    data = Path(paths_internal.data_path)
    paths_internal.config_states_dir = str(data / "config_states")
    for name in _SHIPPED:
        if (_TREE / name).is_file() and not (data / name).exists():
            (data / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(_TREE / name, data / name)

    # An extension's install.py is a separate process, which takes its flags from this variable alone.
    folders = shlex.join(["--data-dir", str(data), "--models-dir", paths_internal.models_path])
    os.environ["COMMANDLINE_ARGS"] = f"{folders} {os.environ.get('COMMANDLINE_ARGS', '')}"


def _prepare_extensions() -> None:
    """Do the part of the WebUI's set-up that concerns the user's own extensions. labrig has done the rest."""
    from modules import launch_utils, paths_internal

    args, folder = launch_utils.args, paths_internal.extensions_dir
    if getattr(args, "update_all_extensions", False):
        launch_utils.git_pull_recursive(folder)
    if not args.skip_install:
        for name in launch_utils.list_extensions(args.ui_settings_file):
            launch_utils.run_extension_installer(str(Path(folder, name)))
        importlib.invalidate_caches()
