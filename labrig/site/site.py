"""A site: a folder with an inventory, variables, a lock, and perhaps tasks and catalogue rows of its own."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from labrig.catalogue import Catalogue
from labrig.component.loader import load_tasks
from labrig.doctor.rules import site_rules
from labrig.errors import InputError, Origin
from labrig.inputs import bounds, spelling
from labrig.inputs.ansible_config import AnsibleConfig
from labrig.inputs.connection import RULES as CONNECTION_RULES
from labrig.inputs.connection import Connection, connection_of, misspelt
from labrig.inputs.inventory import limit, sources
from labrig.inputs.inventory.model import Group, Inventory
from labrig.inputs.lock import Lock
from labrig.inputs.maintenance import window_of
from labrig.inputs.overrides import read_overrides
from labrig.inputs.schema import settings_schema
from labrig.inputs.settings import PREFIX, Settings, SettingsReader
from labrig.inputs.site_ids import SiteIds
from labrig.inputs.values import Variables, literal_variable
from labrig.inputs.vault import Vault
from labrig.inputs.wanted import wanted_packages
from labrig.inputs.warnings import Warnings
from labrig.schedule.policy import policy_of
from labrig.schedule.waves import Policy
from labrig.shared.text import decode

_NOT_FOR_DETECTED_HOSTS = ("ansible_", "gpu_", f"{PREFIX}gpu_")
_SHARED_INVENTORY = (
    "if a variable above belongs to another tool, set `labrig_prefix_only: "
    "true` so that labrig reads only the variables named labrig_*"
)


class Site:
    """A site's inputs. The constructor reads them, and `check` finds every error that needs no connection.

    `flags` are the values of Ansible's flags, by the names in ansible_config.yml.
    """

    def __init__(
        self,
        root: Path,
        inventories: Sequence[str] = (),
        data: Sequence[str] = (),
        *,
        flags: Mapping[str, Any] | None = None,
        needs_inventory: bool = True,
        needs_lock: bool = True,
    ) -> None:
        self.root = root.resolve()
        self.warnings = Warnings()
        self.near_misses: dict[str, None] = {}
        self.catalogue = Catalogue.load(self.root)
        self.tasks = load_tasks(self.root)
        self.lock = Lock(self.root / "labrig.lock", self.warnings.warn, is_needed=needs_lock)
        self.ids = SiteIds(self.root)
        self.schema = settings_schema(self.tasks.components, self.tasks.settings)
        self._reader = SettingsReader(self.schema["properties"], self.root, self.warnings.warn)
        self._builders: dict[tuple[str, ...], frozenset[str]] = {(): frozenset()}

        config = AnsibleConfig(self.root, flags or {}, self.warnings)
        vault = Vault(config.vault_passwords())
        self._overrides = read_overrides(data, (flags or {}).get("extra_vars", ()), self.root, vault, self.warnings)
        self._connection_defaults, self._login_passwords = config.connection_defaults(), config.login_passwords()
        paths = sources.inventory_paths(self.root, inventories, config, self.warnings)
        is_wanted = needs_inventory or inventories or any(path.exists() for path in paths)
        self.inventory = (
            sources.read_inventory(paths, vault, self.warnings, config.ignores) if is_wanted else Inventory()
        )
        inventory_folders = [(path if path.is_dir() else path.parent).resolve() for path in paths]
        self._site_variables = sources.read_site_file(self.root, vault, self.warnings)
        folders = {"inventory_dir": inventory_folders[0], "playbook_dir": self.root}
        self._folders = {name: literal_variable(name, str(folder), Origin(name)) for name, folder in folders.items()}
        self._detected = {name: self.inventory.groups.get(name, Group()) for name in self.catalogue.group_names()}
        for folder in dict.fromkeys([*(parent for parent in inventory_folders if parent != self.root), self.root]):
            sources.read_variables(folder / "group_vars", self._detected | self.inventory.groups, vault, self.warnings)
            sources.read_variables(folder / "host_vars", self.inventory.hosts, vault, self.warnings)

    def select(self, limits: Sequence[str], option: str = "--limit") -> list[str]:
        return limit.select(self.inventory, limits, self._detected, option)

    def builders(self, settings: Settings) -> frozenset[str]:
        """Return the hosts that `build_hosts` selects. They are cached, since a match for each host is quadratic."""
        patterns, where = tuple(settings["build_hosts"]), f"{settings.origins.get('build_hosts')}: build_hosts"
        if patterns not in self._builders:
            self._builders[patterns] = frozenset(limit.select(self.inventory, patterns, self._detected, where))
        return self._builders[patterns]

    def policy(self, settings: Settings) -> Policy:
        return policy_of(settings, self.inventory, tuple(self._detected))

    def connection(self, host: str, *, with_passwords: bool = False) -> Connection:
        """Return how to reach a host. Only `with_passwords` is a password asked for, or read from its file."""
        sources = self._login_passwords if with_passwords else {}
        passwords = {
            name: literal_variable(name, decode(source.password, "replace"), Origin(source.title))
            for name, source in sources.items()
        }
        scope = self._connection_defaults | passwords | self.variables(host)
        return connection_of(host, scope, self.root, self.warnings.note)

    def settings(
        self, host: str, detected: Sequence[str] = (), described: Variables | None = None, *, is_listed: bool = False
    ) -> Settings:
        return self._reader.read(self.variables(host, detected, described, is_listed=is_listed))

    def default_settings(self) -> Settings:
        return self._reader.read({})

    def possible_settings(self, host: str) -> Iterator[Settings]:
        """Yield the settings that the host may turn out to have, before its hardware is known."""
        yield self.settings(host)
        for name, group in self._detected.items():
            if group.merged():
                yield self.settings(host, [name])

    def check(self, hosts: Sequence[str]) -> None:
        """Check every setting that is written anywhere, and the resulting settings of `hosts`."""
        errors: list[str] = []
        with _collecting(errors):
            site_rules(self.catalogue)
        global_variables = self._site_variables | self.inventory.groups["all"].merged() | self._overrides
        errors += self.check_variables(self._site_variables, global_variables)
        owners = (self._detected | self.inventory.groups).values()
        for owner in (*owners, *self.inventory.hosts.values()):
            for variables in (owner.inline, *owner.files):
                errors += self.check_variables(variables, global_variables | owner.merged())
        errors += self.check_variables(self._overrides, global_variables)
        for host in hosts:
            with _collecting(errors):
                self.connection(host)
            with _collecting(errors):
                for settings in self.possible_settings(host):
                    errors += self.conflicts(settings)
                    if "build_hosts" in settings.origins:
                        self.builders(settings)
                    self.policy(settings)
                    window_of(settings)
        if errors:
            raise InputError(*errors, *[_SHARED_INVENTORY] * self._may_be_name_clash(errors))

    def check_variables(self, variables: Variables, scope: Variables) -> list[str]:
        errors: list[str] = []
        prefix_only = self._reader.prefix_only(scope)
        misses = (self._reader.near_miss(variable, prefix_only) for variable in variables.values())
        self.near_misses.update(dict.fromkeys(filter(None, misses)))
        for name, variable in variables.items():
            if suggestion := misspelt(name):
                self.warnings.note(f"{variable.origin}: {name} is not read; did you mean {suggestion}?")
        settings = list(self._reader.settings_among(variables.values(), scope))
        connection = [variable for name, variable in variables.items() if name in CONNECTION_RULES]
        for variable in [setting for _, setting in settings] + connection:
            for caveat in spelling.caveats(variable):
                self.warnings.warn(caveat)
        for name, variable in settings:
            if variable.is_template:
                continue  # its value depends on the host
            with _collecting(errors):
                rule = self._reader.rules[name]
                if self._reader.convert(name, variable, scope) != rule["default"] and rule.get("x-reserved"):
                    self.warnings.note(f"{variable.origin}: {variable.name} has no effect in this version")
        return errors

    def conflicts(self, settings: Settings) -> list[str]:
        errors: list[str] = []
        for environment in settings.environments().values():
            with _collecting(errors):
                wanted_packages(environment)
            found = (conflict for task in self.tasks.all() for conflict in task.conflicts(environment))
            errors += [f"{environment.origins[name]}: {name}: {message}" for name, message in found]
        return errors

    def _may_be_name_clash(self, errors: Sequence[str]) -> bool:
        """Return whether an error may come from another tool's variable that only shares its name with a setting."""
        owners = (*self.inventory.groups.values(), *self.inventory.hosts.values())
        variables = [variable for owner in owners for variable in owner.merged().values()]
        rules, locations = self._reader.rules, {tuple(error.split(": ")[:2]) for error in errors}
        names = {variable.name for variable in variables if not self._reader.near_miss(variable, prefix_only=False)}
        is_shared = any(name not in rules and not name.startswith(("ansible_", PREFIX)) for name in names)
        settings = {(str(variable.origin), variable.name) for variable in variables if variable.name in rules}
        return is_shared and not settings.isdisjoint(locations)

    def uses_bare_names(self, variables: Variables) -> bool:
        return not self._reader.prefix_only(variables)

    def variables(
        self, host: str, detected: Sequence[str] = (), described: Variables | None = None, *, is_listed: bool = False
    ) -> Variables:
        """Return a host's variables, not yet rendered.

        `detected` are groups, from lowest precedence to highest. `described` are a described machine's variables.
        Such a machine is only in `all`, unless it stands for a host that `is_listed` in the inventory.
        """
        global_variables = self.inventory.groups["all"].merged()
        scope = self.inventory.variables_of(host) if is_listed or described is None else dict(global_variables)
        specific = {name for name, variable in scope.items() if variable is not global_variables.get(name)}
        for group in detected:
            for name, variable in self._detected.get(group, Group()).merged().items():
                if name not in specific and not name.startswith(_NOT_FOR_DETECTED_HOSTS):
                    scope[name] = variable
        for name, value in (("inventory_hostname", host), ("inventory_hostname_short", host.split(".")[0])):
            scope[name] = literal_variable(name, value, Origin(host))
        return self._folders | self._site_variables | scope | (described or {}) | self._overrides


@contextmanager
def _collecting(errors: list[str]) -> Iterator[None]:
    try:
        yield
    except bounds.TooLarge:
        raise
    except InputError as error:
        errors.extend(error.messages)
