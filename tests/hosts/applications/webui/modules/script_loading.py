import runpy
import textwrap
import traceback
from types import SimpleNamespace

from modules import extensions

loaded_scripts = {}


def load_scripts():
    """Run each script. As in the WebUIs, a script that fails is logged and the start goes on."""
    for extension in extensions.active():
        scripts = SimpleNamespace(basedir=extension.folder.__str__)
        for script in extension.list_files("scripts", ".py"):
            try:
                loaded_scripts[script.path] = runpy.run_path(script.path, {"scripts": scripts})
            except Exception:
                print(f"*** Error loading script: {script.path}\n{textwrap.indent(traceback.format_exc(), '    ')}")
