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
    "extra_vars": (["--extra-vars", "-e"], {"multiple": True, "help": "Variables as NAME=VALUE, JSON or @FILE."}),
    "vault_password_files": (
        ["--vault-password-file", "--vault-pass-file"],
        {"multiple": True, "type": _FILE, "help": "A file or a script that gives the password of Ansible Vault."},
    ),
    "vault_ids": (["--vault-id"], {"multiple": True, "metavar": "ID@SOURCE", "help": "A file, a script or `prompt`."}),
    "ask_vault_pass": (["--ask-vault-pass", "-J"], {"is_flag": True, "help": "Ask for the password of Ansible Vault."}),
    "user": (["--user", "-u"], {"help": "The SSH user, where the inventory names none."}),
    "private_key": (["--private-key", "--key-file"], {"type": _FILE, "help": "The SSH key, likewise."}),
    "ask_pass": (["--ask-pass", "-k"], {"is_flag": True, "help": "Ask for the SSH password."}),
    "connection_password_file": (["--connection-password-file"], {"type": _FILE, "help": "A file with that password."}),
    "become": (["--become", "-b"], {"is_flag": True, "help": "Use sudo, and fail if it does not work."}),
    "ask_become_pass": (["--ask-become-pass", "-K"], {"is_flag": True, "help": "Ask for the sudo password."}),
    "become_password_file": (["--become-password-file"], {"type": _FILE, "help": "A file with that password."}),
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

    @click.option("--inventory", "-i", multiple=True, metavar="PATH", help="An inventory file, folder or script.")
    @click.option("--data", multiple=True, metavar="NAME=VALUE", help="A setting that outranks all others.")
    @click.option("--json", "as_json", is_flag=True, help="Print JSON, and nothing else, on standard output.")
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
    limit = click.option("--limit", "-l", multiple=True, metavar="PATTERN", help="The hosts, as a pattern of Ansible.")
    return limit(reading_options(command))


def checked_site(options: SiteOptions, *, needs_lock: bool = True) -> tuple[Site, list[str]]:
    from labrig.output import console

    site = options.read(needs_lock=needs_lock)
    hosts = site.select(options.limit)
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
        raise InputError("there is no terminal to confirm on; pass -y to go ahead, or --dry to look")
    if not click.confirm(question, err=True):
        sys.exit(ExitCode.WORK_REMAINS)
