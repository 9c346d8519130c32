"""Translates Ansible's connection variables into pyinfra's host data."""

import os
import re
import shlex
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from typing import Any

from labrig.errors import InputError
from labrig.inputs import schema, spelling, templating
from labrig.inputs.settings import local_path
from labrig.inputs.values import Variable, Variables, is_null
from labrig.resources import FILES

RULES = schema.load_rules("connection.yml")

_WINRM = re.compile("(winrm|psrp)$")
_SSH_ARGUMENT = re.compile(r"-o\s*(\w+)(?:\s*=\s*|\s+)(.+)|-([FJilp])\s*(.+)")
_SSH_FLAGS = {"J": "proxyjump", "i": "identityfile", "l": "user", "p": "port"}
# These only make OpenSSH quicker or quieter.
_TUNING = re.compile("-[Cq]|control(master|path|persist)|compression|loglevel|tcpkeepalive")
# The options for which pyinfra has its own name in host data.
_SSH_DATA = {
    "F": "ssh_config_file",
    "userknownhostsfile": "ssh_known_hosts_file",
    "stricthostkeychecking": "ssh_strict_host_key_checking",
}
_SSH_OPTIONS = (
    *("hostname", "user", "port", "proxyjump", "proxycommand", "connecttimeout"),
    *("identityfile", "identitiesonly", "identityagent", "certificatefile"),
    *("hostkeyalias", "globalknownhostsfile", "serveraliveinterval", "serveralivecountmax"),
)


@dataclass(frozen=True)
class Connection:
    local: bool
    pyinfra_data: dict[str, Any] = field(repr=False)


def connection_of(host: str, scope: Variables, site: Path, warn: Callable[[str], None]) -> Connection:
    if (method := scope.get("ansible_connection")) and _WINRM.search(str(method.raw)):
        raise InputError(
            f"{method.origin}: ansible_connection: {host} is reached by {method.raw}, and labrig needs SSH; "
            f"run {FILES / 'windows' / 'enrol.ps1'} on the host once, then set ansible_connection: "
            "ssh and change any ansible_port to the SSH port"
        )
    rendered = {name: templating.render(scope[name], scope) for name in RULES if name in scope}
    values = {
        name: schema.convert(name, raw, RULES[name], scope[name].origin)
        for name, raw in rendered.items()
        if not is_null(raw)
    }
    data = {RULES[name]["x-pyinfra"]: value for name, value in values.items() if "x-pyinfra" in RULES[name]}
    if "ssh_strict_host_key_checking" in data:
        data["ssh_strict_host_key_checking"] = "yes" if data["ssh_strict_host_key_checking"] else "no"
    for name in ("ansible_ssh_args", "ansible_ssh_common_args", "ansible_ssh_extra_args"):
        if name in values:
            for option, value in _ssh_arguments(values[name], scope[name], warn):
                if option in _SSH_DATA:
                    data[_SSH_DATA[option]] = value
                else:
                    data.setdefault("labrig_ssh_options", []).append((option, value))
    for name in data.keys() & {"ssh_key", "ssh_known_hosts_file", "ssh_config_file"}:
        data[name] = str(local_path(site, data[name]))
    if "ssh_key" in data and not os.path.exists(data["ssh_key"]):  # noqa: PTH110 (pathlib's raises for a long name)
        warn(f"the SSH key {data['ssh_key']} does not exist on the controller")
    # Nobody means SSH by a bare `localhost`.
    default_method = "local" if host == "localhost" and not data.keys() & {"ssh_hostname", "ssh_port"} else "ssh"
    return Connection(values.get("ansible_connection", default_method).endswith("local"), data)


@cache
def misspelt(name: str) -> str | None:
    """Return the connection variable that `name` is a typo of, if any. Ansible has many more, which are not errors."""
    if name.lower() in RULES:
        return None
    return next((known for known in RULES if spelling.is_one_typo_from(name, known)), None)


def _ssh_arguments(text: str, variable: Variable, warn: Callable[[str], None]) -> Iterator[tuple[str, str]]:
    where = f"{variable.origin}: {variable.name}"
    try:
        words = iter(shlex.split(text))
    except ValueError as error:
        raise InputError(f"{where}: expected ssh arguments: {error}") from None
    for word in words:
        argument = f"{word} {next(words, '')}" if re.fullmatch(r"-[oFJilp]", word) else word
        match = _SSH_ARGUMENT.fullmatch(argument)
        option = match and (_SSH_FLAGS.get(match[3], match[3]) or match[1].lower())
        if match and option in (*_SSH_DATA, *_SSH_OPTIONS):
            yield str(option), match[2] or match[4]
        elif not _TUNING.fullmatch(option or argument):
            warn(f"{where}: labrig ignores the SSH argument `{argument}`")
