"""Which account changes and proves an adopted install, on Linux."""

import os
import sys

import pytest

from worker import system

pytestmark = pytest.mark.skipif(sys.platform != "linux" or os.geteuid() != 0, reason="only root can give files away")

ADA, BOB = 1, 2  # accounts that every system has


def folder(path, owner):
    path.mkdir()
    os.chown(path, owner, owner)
    return path


def link(path, target, owner):
    path.symlink_to(target)
    os.lchown(path, owner, owner)
    return path


def account_for(install):
    with system.as_owner_of(install, install / "venv", install):
        return system.unprivileged().get("user")


@pytest.fixture
def install(tmp_path):
    return folder(folder(folder(tmp_path / "ada", ADA) / "studio", ADA) / "venv", ADA).parent


def test_the_owners_account_is_used_through_links_of_the_owner_or_of_root(install, tmp_path):
    owners_link = link(tmp_path / "ada/own", "../ada/studio", ADA)

    assert {account_for(path) for path in (install, owners_link, link(tmp_path / "roots", owners_link, 0))} == {ADA}


def test_a_link_that_another_account_can_change_is_refused(install, tmp_path):
    bobs_link = link(tmp_path / "bobs", install, BOB)
    in_bobs_folder = link(folder(tmp_path / "bob", BOB) / "roots", install, 0)

    for path in (bobs_link, link(tmp_path / "roots", bobs_link, 0), in_bobs_folder):
        with pytest.raises(PermissionError, match="can change a link"):
            account_for(path)


def test_another_accounts_python_is_not_run(install):
    os.chown(install / "venv", BOB, BOB)

    with pytest.raises(PermissionError, match=r"venv and .* belong to different accounts"):
        account_for(install)


def test_a_non_administrator_can_adopt_only_their_own_install(install, monkeypatch):
    monkeypatch.setattr(os, "geteuid", lambda: ADA)
    assert account_for(install) is None

    monkeypatch.setattr(os, "geteuid", lambda: BOB)
    with pytest.raises(PermissionError, match="or as an administrator"):
        account_for(install)


def test_a_symlink_loop_is_an_error(tmp_path):
    with pytest.raises(OSError, match="Too many levels"):
        account_for(link(tmp_path / "loop", "loop", 0))
