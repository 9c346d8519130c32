"""Lets users run containers: subordinate ids for rootless Podman, and the docker group for those who are named."""

import shlex
from collections.abc import Iterator, Sequence
from functools import partial

from labrig.api import Context, Problem, Remote, Settings, Step, first_few, linux

PROOF_ACCOUNT = "labrig-containers"
MEMBER = "docker-member"

_NOBODY, _FIRST_USER_ID, _SHOWN = 65534, 1000, 5
_LOCAL_IDS = "$(awk -F: '$3 >= 1000 && $3 < 60000 { print $3 }' /etc/passwd)"
_SUBUIDS, _SUBGIDS = (f"cut -d: -f1 /etc/{file}" for file in ("subuid", "subgid"))
_SOURCES = "grep -E '^(passwd|subid):' /etc/nsswitch.conf | cut -d '#' -f 1"
_HOME_FILE_SYSTEMS = "findmnt --noheadings --raw --output FSTYPE,TARGET | grep -E ' /home(/|$)' | cut -d ' ' -f 1"
_DOCKER_GROUP = "getent group docker | cut -d: -f4"
_DIRECTORIES = {"sss", "ldap", "winbind", "nis"}


def commands(settings: Settings) -> tuple[str, ...]:
    return _accounts(settings), _unknown(settings), _SUBUIDS, _SUBGIDS, _SOURCES, _HOME_FILE_SYSTEMS, _DOCKER_GROUP


def _accounts(settings: Settings) -> str:
    """Return the command that prints `NAME:ID` for the host's users. A directory often refuses to list its users."""
    named = shlex.join([PROOF_ACCOUNT, *settings["container_users"]])
    return f"getent passwd {named} {_LOCAL_IDS} $(stat -c %u /home/* 2>/dev/null) | cut -d: -f1,3"


def _unknown(settings: Settings) -> str:
    named = shlex.join([*settings["container_users"], *settings["docker_group_members"]])
    return f'for name in {named}; do getent passwd "$name" >/dev/null || printf "%s\\n" "$name"; done'


def _sources(context: Context, database: str) -> set[str]:
    lines = (line.partition(":") for line in context.output_of(_SOURCES).splitlines())
    return {source for name, _, sources in lines if name == database for source in sources.split()}


def ids_are_in_files(context: Context) -> bool:
    """Return whether subordinate ids come from /etc/subuid, and not from a directory such as FreeIPA."""
    return _sources(context, "subid") <= {"files"}


def rootless_steps(context: Context) -> Iterator[Step]:
    lines = (line.partition(":") for line in context.output_of(_accounts(context.settings)).splitlines())
    accounts = {name: number for name, _, number in lines if number.isdecimal()}
    uids, gids = (set(context.output_of(command).splitlines()) for command in (_SUBUIDS, _SUBGIDS))
    lacking = [name for name, uid in accounts.items() if not ({name, uid} & uids and {name, uid} & gids)]
    lacking = lacking if ids_are_in_files(context) else []
    if PROOF_ACCOUNT not in accounts or PROOF_ACCOUNT in lacking:
        why = "the proof runs a container as an ordinary user"
        yield Step("containers-account", f"Add the account {PROOF_ACCOUNT}", why, partial(_add_account, context))
    named = {PROOF_ACCOUNT: False} | dict.fromkeys(context.settings["container_users"], True)
    if users := [name for name in lacking if named.get(name, _FIRST_USER_ID <= int(accounts[name]) != _NOBODY)]:
        title, why = f"Give subordinate ids to {first_few(users, _SHOWN)}", "rootless containers need subordinate ids"
        yield Step(f"containers-ids-{' '.join(users)}", title, why, partial(_give_ids, users))


def _add_account(context: Context, remote: Remote) -> None:
    context.system.add_service_account(remote, "containers")
    if ids_are_in_files(context):
        _give_ids([PROOF_ACCOUNT], remote)


def _give_ids(users: Sequence[str], remote: Remote) -> None:
    remote.script("linux/containers/give_ids.sh", *users)


def rootless_notes(context: Context) -> Iterator[Problem]:
    yield from _unknown_users(context, "container_users")
    if context.settings["docker_group_members"]:
        message = "docker_group_members has no effect here, because the runtime is Podman"
        yield Problem("no-docker-group", message, "set container_runtime: docker to use it", needs_action=False)
    if (
        ids_are_in_files(context)
        and _sources(context, "passwd") & _DIRECTORIES
        and not context.settings["container_users"]
    ):
        message = "directory users without a folder in /home have no subordinate ids, so most images fail for them"
        remedy = "list them in container_users, or deploy again after their first login"
        yield Problem("no-subordinate-ids", message, remedy, needs_action=False)
    if {"nfs", "nfs4", "cifs", "autofs"} & set(context.output_of(_HOME_FILE_SYSTEMS).split()):
        message = "home folders are on the network, where rootless Podman cannot store images"
        remedy = "set rootless_storage_path in /etc/containers/storage.conf to a folder on a local disk"
        yield Problem("network-homes", message, remedy, needs_action=False)


def _members(context: Context) -> list[str]:
    return list(filter(None, context.output_of(_DOCKER_GROUP).strip().split(",")))


def joining_steps(context: Context) -> Iterator[Step]:
    not_joining = {*_members(context), *context.output_of(_unknown(context.settings)).splitlines()}
    if users := [name for name in dict.fromkeys(context.settings["docker_group_members"]) if name not in not_joining]:

        def join(remote: Remote) -> None:
            linux.record(remote, MEMBER, *users)
            for user in users:
                linux.shell(remote, "gpasswd", "--add", user, "docker")

        why = "listed in docker_group_members; members of this group can become root"
        yield Step("containers-join", f"Add {', '.join(users)} to the docker group", why, join)


def leaving_steps(context: Context, added: Sequence[str]) -> Iterator[Step]:
    """Yield the step that takes the users whom labrig has `added` out of the docker group, once they are not listed."""
    if users := [name for name in added if name not in context.settings["docker_group_members"]]:

        def leave(remote: Remote) -> None:
            remote.script("linux/undo.sh", MEMBER, *users)
            remote.script("linux/record.sh", "--forget", *(f"{MEMBER} {user}" for user in users))

        why = "no longer listed in docker_group_members"
        yield Step("containers-leave", f"Take {', '.join(users)} out of the docker group", why, leave)


def docker_notes(context: Context) -> Iterator[Problem]:
    yield from _unknown_users(context, "docker_group_members")
    if not _members(context) and not context.settings["docker_group_members"]:
        message = "only administrators can use Docker here, because the docker group has no members"
        remedy = "list users who may become root in docker_group_members, or set container_runtime: podman"
        yield Problem("docker-needs-root", message, remedy, needs_action=False)


def _unknown_users(context: Context, setting: str) -> Iterator[Problem]:
    unknown = context.output_of(_unknown(context.settings)).splitlines()
    if names := [name for name in context.settings[setting] if name in unknown]:
        yield Problem(
            "unknown-user", f"{setting} lists {', '.join(names)}, but the host has no such user", f"correct {setting}"
        )
