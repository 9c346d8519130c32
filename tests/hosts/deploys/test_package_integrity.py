"""A host that passes has packages that can be imported, and whose files are whole."""

import re

import pytest

from tests.hosts import images
from tests.hosts.helpers import write_wheel

PYTHON = "/opt/labrig/bin/python"


@pytest.fixture
def site(site, host):
    site.hosts(ws=host.variables())
    return site


@pytest.mark.slow
def test_a_missing_system_library_keeps_the_old_generation_live_and_is_named_with_its_package(site, boot):
    host = boot(packages=images.WITH_PYTHON)
    site.hosts(ws=host.variables())
    site.settings(stack=[], python_packages=["six"])
    site.deploy()
    live = host.live("python")
    site.settings(stack=[], python_packages=["six", "opencv-python"])

    output = " ".join(site.deploy(expect=1).split())

    assert "import cv2: ImportError: lib" in output
    assert host.live("python") == live
    packages = re.search("run `apt install (.*?)`", output)[1]
    assert "libgl1" in packages
    host.run(f"apt-get update -qq && apt-get install -qq --no-install-recommends {packages}")
    site.deploy()
    assert host.succeeds(f"{PYTHON} -c 'import cv2'", "student")


def test_only_a_package_with_a_broken_import_blocks_a_deploy(site, host):
    wheels = site.root / "wheels"
    write_wheel(wheels, "stray", {"real/__init__.py": "", "tests/__init__.py": "import pytest", "setup.py": "1/0"})
    write_wheel(wheels, "desktop", {"desktop.py": "import os; os.environ['DISPLAY']"})
    write_wheel(wheels, "kernels", {"kernels.py": "import ctypes; ctypes.CDLL('libcuda.so.1')"})
    write_wheel(wheels, "modest", {"modest.py": "import os; assert os.geteuid()"}, wrongly_listed=["modest.py"])
    write_wheel(wheels, "broken", {"space/inner/__init__.py": "raise RuntimeError('no good in /srv/gpu/display')"})
    write_wheel(wheels, "login", {"login.py": "import os; open(os.path.expanduser('~/.login.json'))"})
    write_wheel(wheels, "crash", {"crash.py": "import os; os.abort()"})
    good = ["stray", "desktop", "kernels", "modest", "login", "six; os_name == 'nt'"]
    site.settings(stack=[], wheelhouse="wheels", python_packages=[*good, "broken", "crash"])

    output = site.deploy(expect=1)

    assert set(re.findall(r"import ([\w.]+): ", output)) == {"space.inner", "crash"}
    site.settings(stack=[], wheelhouse="wheels", python_packages=[*good, "broken"], python_imports={"broken": []})
    site.deploy()
    (check,) = (check for check in site.json("verify")["ws"]["checks"] if check["name"] == "import")
    assert re.findall("until it needed ([^)]*)", check["message"]) == [
        "a display",
        "a GPU",
        "a file in the user's home",
    ]
    site.settings(stack=[], wheelhouse="wheels", python_packages=[*good, "broken"])
    assert "no good" in str(site.json("verify", expect=1))


def test_damage_inside_a_package_is_found_and_repaired_even_if_the_cache_is_damaged_too(site, host):
    site.settings(stack=[], python_packages=["idna", "pip"])
    site.deploy()

    def damage(command, file):
        host.run(f"find {host.live('python')} /opt/labrig/cache/uv -path '*/{file}' -exec {command} {{}} +")

    # The probe sees a missing file.
    damage("rm", "idna/core.py")
    assert "idna/core.py is missing" in str(site.json("status", expect=3)["ws"]["drift"])
    assert "is downloaded again" in site.deploy()
    assert host.succeeds(f"{PYTHON} -c 'import idna.core'", "student")

    damage("sed -i s/wheel/whale/", "pip/_internal/commands/wheel.py")
    before = host.sessions_of("admin")
    site.deploy()
    assert host.sessions_of("admin") == before + 1
    (failed,) = (check for check in site.json("verify", expect=1)["ws"]["checks"] if not check["passed"])
    assert failed["message"] == "lib/python3.13/site-packages/pip/_internal/commands/wheel.py has changed"
    assert "wheel.py has changed" in site.deploy()
    assert host.succeeds(f"{PYTHON} -m pip wheel --help", "student")
    site.run("labrig", "verify")
