import os
from pathlib import Path

from modules.paths_internal import script_path


def restart_program():
    Path(script_path, "tmp", "restart").touch()
    os._exit(0)
