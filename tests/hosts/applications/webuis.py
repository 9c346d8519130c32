"""The stand-in of a WebUI, and settings for it. `webui_forks` has what Forge and reForge add to `webui`."""

import shutil

from labrig.catalogue import Catalogue
from tests.hosts.applications import HERE


def webui_tree(site, name):
    """Return the folder of the site that holds the stand-in of this WebUI."""
    tree = site.root / name
    for shape in filter(lambda folder: folder.exists(), (HERE / "webui", HERE / "webui_forks" / name)):
        shutil.copytree(shape, tree, dirs_exist_ok=True, ignore=shutil.ignore_patterns("__pycache__"))
    if name == "reforge":
        with (tree / "requirements_versions.txt").open("a") as requirements:
            print("http://127.0.0.1:9/pydantic-1.10.15-py3-none-any.whl", file=requirements)
    return tree


def webui_settings(site, *names):
    """Return the settings for stand-in WebUIs. They name Python 3.13, because a test host cannot get 3.11."""
    settings = {"environments": {name: {"python_version": "3.13"} for name in names}}
    for name in names:
        cloned = Catalogue.load(site.root).rows(name)[0]["repositories"]
        settings[f"{name}_source"] = webui_tree(site, name).name
        settings[f"{name}_repositories"] = {folder: {"source": str(HERE / "cloned")} for folder in cloned}
    return settings
