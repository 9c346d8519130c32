"""An ordinary user can change nothing that root or another user runs."""

import pytest

pytestmark = pytest.mark.installs_uv

EVERYWHERE = "find / -xdev ! -type l"


def test_a_deploy_leaves_nothing_for_an_ordinary_user_to_change(small_site, host):
    site = small_site
    host.run("echo 'session optional pam_umask.so umask=000' >>/etc/pam.d/sshd")
    host.write("/etc/sudoers.d/umask", "Defaults umask=0000, umask_override\n", "440")
    assert host.run("sudo sh -c umask", "admin") == "0000"
    for path in (site.root / "greeter").rglob("*"):
        path.chmod(0o777)
    site.settings(stack=["units", "doubler", "greeter"])

    def writable():
        return set(
            host.attempt(f"{EVERYWHERE} -writable; find /run /tmp ! -type l -writable", "student").stdout.split("\n")
        )

    host.run("install -m 600 -o nobody /dev/null /tmp/compiles && chmod 666 /tmp/compiles")
    before = writable()
    site.deploy()
    # A failed build leaves its tree.
    site.settings(stack=["units", "doubler", "greeter"], greeter_options={"DEFINE": "BROKEN"})
    site.deploy(expect=1)

    assert writable() - before == {"/opt/labrig/holds"}
    assert host.run("stat -c %A /opt/labrig/holds") == "drwxrwxrwt"
    of_the_build_account = host.run(f"{EVERYWHERE} -user labrig -prune").split()
    assert {path.split("/")[3] for path in of_the_build_account} == {"cache", "work"}
    assert host.run("find /opt/labrig -type f -perm /6000") == ""
    assert host.run("getent shadow labrig | cut -d: -f2; getent passwd labrig | cut -d: -f7") == "!\n/usr/sbin/nologin"
    assert "/tmp/pyinfra-" not in host.run("journalctl --sync; journalctl --no-pager -t sudo")


def test_an_install_root_that_another_account_could_replace_is_refused(small_site, host):
    host.run(
        "cd /srv && install -d -o student theirs && install -d -m 775 -g users shared && install -d -m 777 open && "
        "mkdir theirs/safe safe && ln -s theirs/safe link && ln -s /srv/safe theirs/link && install -d -m 1777 sticky"
    )
    # Nothing in such a root is run, not even to see what it is.
    host.write("/srv/theirs/labrig/python/3/bin/python3", "#!/bin/sh\ntouch /tmp/ran\n", "755")
    reasons = {
        "/srv/theirs/labrig": "/srv/theirs belongs to student",
        "/srv/theirs/link/labrig": "/srv/theirs belongs to student",
        "/srv/link/labrig": "/srv/theirs belongs to student",
        "/srv/shared/a/b": "the group users may write in /srv/shared",
        "/srv/open/labrig": "anyone may write in /srv/open",
        "/srv/sticky": "anyone may write in /srv/sticky",
        "/tmp/labrig": "anyone may write in /tmp",
        "/srv/safe/labrig": None,
        "/home/admin/labrig": None,
    }
    small_site.hosts(**{f"ws{n}": host.variables() | {"install_root": root} for n, root in enumerate(reasons)})

    for plan, reason in zip(small_site.json("plan", expect=1).values(), reasons.values(), strict=True):
        assert plan["status"] == ("refused" if reason else "changes")
        assert not reason or reason in plan["problems"][0]["message"]
    assert not host.succeeds("ls /tmp/ran")
