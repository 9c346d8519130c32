from dataclasses import dataclass
from pathlib import Path
from types import SimpleNamespace

from modules.cmd_args import args
from modules.launch_utils import list_extensions
from modules.paths_internal import extensions_dir, script_path


@dataclass
class Extension:
    name: str
    folder: Path
    is_builtin: bool

    def list_files(self, folder, suffix):
        return [SimpleNamespace(path=str(file)) for file in self.folder.glob(f"{folder}/*{suffix}")]


def active():
    built_in = [Extension(folder.name, folder, True) for folder in Path(script_path, "extensions-builtin").iterdir()]
    names = list_extensions(args.ui_settings_file)
    return built_in + [Extension(name, Path(extensions_dir, name), False) for name in names]
