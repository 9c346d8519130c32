"""Options and helpers for the subcommands. Heavy modules are imported inside functions, so that `--help` is quick."""

from __future__ import annotations

import json
import sys
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import wraps
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from labrig.errors import NO_HOST, ExitCode, InputError

if TYPE_CHECKING:
    from labrig.site.site import Site

Command = Callable[..., Any]

_FILE = click.Path(dir_okay=False, exists=True, path_type=Path)
_ANSIBLE_FLAGS: dict[str, tuple[list[str], dict[str, Any]]] = {
    "extra_vars": (
        ["--extra-vars", "-e"],
        {"multiple": True, "metavar": "VARS", "help": "Set variables as in Ansible: NAME=VALUE, JSON or @FILE."},
    ),
    "vault_password_files": (
        ["--vault-password-file", "--vault-pass-file"],
        {"multiple": True, "type": _FILE, "help": "Read the Ansible Vault password from this file or script."},
    ),
    "vault_ids": (
        ["--vault-id"],
        {
            "multiple": True,
            "metavar": "ID@SOURCE",
            "help": "Read the password of a vault id from a file, a script or `prompt`.",
        },
    ),
    "ask_vault_pass": (["--ask-vault-pass", "-J"], {"is_flag": True, "help": "Ask for the Ansible Vault password."}),
    "user": (["--user", "-u"], {"metavar": "USER", "help": "Log in as this user, unless the inventory names a user."}),
    "private_key": (
        ["--private-key", "--key-file"],
        {"type": _FILE, "help": "Log in with this SSH key, unless the inventory names a key."},
    ),
    "ask_pass": (["--ask-pass", "-k"], {"is_flag": True, "help": "Ask for the SSH password."}),
    "connection_password_file": (
        ["--connection-password-file"],
        {"type": _FILE, "help": "Read the SSH password from this file."},
    ),
    "become": (
        ["--become", "-b"],
        {"is_flag": True, "help": "Require sudo, and fail on a host where sudo does not work."},
    ),
    "ask_become_pass": (["--ask-become-pass", "-K"], {"is_flag": True, "help": "Ask for the sudo password."}),
    "become_password_file": (
        ["--become-password-file"],
        {"type": _FILE, "help": "Read the sudo password from this file."},
    ),
}


@dataclass(frozen=True)
class SiteOptions:
    """The command-line options for reading the site in the current folder."""

    inventory: Sequence[str]
    data: Sequence[str]
    flags: Mapping[str, Any]
    limit: Sequence[str] = ()

    def read(self, *, needs_inventory: bool = True, needs_lock: bool = True) -> Site:
        from labrig.site.site import Site

        return Site(
            Path.cwd(),
            self.inventory,
            self.data,
            flags=self.flags,
            needs_inventory=needs_inventory,
            needs_lock=needs_lock,
        )


def reading_options(command: Command) -> Command:
    """Add the options for reading a site. The command receives them as `options` and `as_json`."""

    @click.option(
        "--inventory",
        "-i",
        multiple=True,
        metavar="PATH",
        help="Read the hosts from this inventory file, folder or script.",
    )
    @click.option(
        "--data", multiple=True, metavar="NAME=VALUE", help="Override a setting for this run. Can be repeated."
    )
    @click.option("--json", "as_json", is_flag=True, help="Print only JSON on standard output.")
    @wraps(command)
    def with_options(**arguments: Any) -> Any:
        flags = {name: arguments.pop(name) for name in _ANSIBLE_FLAGS}
        options = SiteOptions(arguments.pop("inventory"), arguments.pop("data"), flags, arguments.pop("limit", ()))
        return command(options=options, **arguments)

    # click lists the options in the reverse of this order, so Ansible's come last.
    vars(with_options)["__click_params__"][:0] = [
        click.Option([*spellings, name], **attributes)
        for name, (spellings, attributes) in reversed(_ANSIBLE_FLAGS.items())
    ]
    return with_options


def site_options(command: Command) -> Command:
    limit = click.option(
        "--limit",
        "-l",
        multiple=True,
        metavar="PATTERN",
        help="Work only on these hosts: a name, a group or an Ansible pattern.",
    )
    return limit(reading_options(command))


def checked_site(options: SiteOptions, *, needs_lock: bool = True, limit: str = "--limit") -> tuple[Site, list[str]]:
    """Return the site and the chosen hosts. `limit` is the name by which an error refers to the user's pattern."""
    from labrig.output import console

    site = options.read(needs_lock=needs_lock)
    hosts = site.select(options.limit, limit)
    site.check(hosts)
    console.show_warnings([*site.warnings, *site.near_misses])
    if not hosts:
        raise InputError(NO_HOST)
    return site, hosts


def enable_gevent() -> None:
    """Patch the standard library. pyinfra's connections run in parallel only if they are imported afterwards."""
    from gevent import monkey

    monkey.patch_all()
    from labrig import interrupts

    interrupts.forward_from_threads()


def print_json(document: Mapping[str, Any]) -> None:
    click.echo(json.dumps(document, indent=2, default=str))


def confirm(question: str) -> None:
    """Ask whether to go ahead, and exit if not."""
    if not sys.stdin.isatty():
        raise InputError("there is no terminal to confirm on; pass -y to go ahead, or --dry to see what would change")
    if not click.confirm(question, err=True):
        sys.exit(ExitCode.WORK_REMAINS)
