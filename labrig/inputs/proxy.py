"""The variables that lead downloads through the site's proxy and mirrors. They can hold passwords."""

from collections.abc import Mapping

from labrig.inputs.settings import Settings


def proxy_env(settings: Settings) -> dict[str, str]:
    """In both cases, since tools disagree on which they read."""
    if not (url := settings["proxy_url"]):
        return {}
    env = {"http_proxy": url, "https_proxy": url, "no_proxy": ",".join(settings["no_proxy"])}
    return env | {name.upper(): value for name, value in env.items()}


def download_env(settings: Settings) -> dict[str, str]:
    """For what a host runs outside a job: its package manager, and the scripts that fetch keys and Python."""
    mirror = settings["python_mirror_url"]
    return proxy_env(settings) | ({"UV_PYTHON_INSTALL_MIRROR": mirror.rstrip("/")} if mirror else {})


def controller_env(own: Mapping[str, str], proxy: Mapping[str, str]) -> dict[str, str]:
    """A controller may be on another network than its hosts, so a proxy of its `own` comes first."""
    has_own = any(value and name.lower() in ("http_proxy", "https_proxy", "all_proxy") for name, value in own.items())
    is_direct = "*" in (own.get("no_proxy"), own.get("NO_PROXY"))
    return dict(own) if has_own or is_direct else {**own, **proxy}
