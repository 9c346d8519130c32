from modules.launch_utils import run_pip
from modules_forge.forge_space import Space


def try_install_bnb():
    run_pip("install -U bitsandbytes==0")


def initialize_forge(routes):
    try_install_bnb()
    routes["/install-space"] = Space("example").install
