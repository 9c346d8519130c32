"""Settings for the stand-in of a WebUI."""

from labrig.catalogue import Catalogue
from tests.hosts.applications import HERE


def webui_settings(site, name):
    """Return the settings for a stand-in WebUI. They name Python 3.13, because a test host cannot get 3.11."""
    cloned = Catalogue.load(site.root).rows(name)[0]["repositories"]
    return {
        f"{name}_source": str(HERE / "webui"),
        f"{name}_repositories": {folder: {"source": str(HERE / "cloned")} for folder in cloned},
        "environments": {name: {"python_version": "3.13"}},
    }
