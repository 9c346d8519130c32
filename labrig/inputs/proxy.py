"""The environment variables that send downloads through the site's proxy and mirrors. They can contain passwords."""

from collections.abc import Mapping

from labrig.inputs.settings import Settings


def proxy_env(settings: Settings) -> dict[str, str]:
    """Return the proxy variables in both lower and upper case, since tools disagree on which they read."""
    if not (url := settings["proxy_url"]):
        return {}
    env = {"http_proxy": url, "https_proxy": url, "no_proxy": ",".join(settings["no_proxy"])}
    return env | {name.upper(): value for name, value in env.items()}


def download_env(settings: Settings) -> dict[str, str]:
    """Return the variables for downloads outside a job: by the package manager, and of keys and Python."""
    mirror = settings["python_mirror_url"]
    return proxy_env(settings) | ({"UV_PYTHON_INSTALL_MIRROR": mirror.rstrip("/")} if mirror else {})


def controller_env(environ: Mapping[str, str], proxy: Mapping[str, str]) -> dict[str, str]:
    """Add the site's proxy to `environ`, unless the controller has its own, since it may be on another network."""
    names = {name.lower() for name, value in environ.items() if value}
    has_proxy = not names.isdisjoint(("http_proxy", "https_proxy", "all_proxy"))
    is_direct = "*" in (environ.get("no_proxy"), environ.get("NO_PROXY"))
    return dict(environ) if has_proxy or is_direct else {**environ, **proxy}
