"""What a host prints, through a real sshd and real login scripts. Two accounts of one host stand for two hosts."""

BANNERS = r"""
printf 'Derni\350re connexion\n@@@@@@@@\n@@cpus\n\033]0;title\007no line break'
printf 'Derni\350re erreur\n' >&2
trap 'printf "@@hold\nau revoir \377\n"' EXIT
export LC_ALL=fr_FR.ISO-8859-1
"""
# The host has no locales, so this stands in for a program that translates.
NPROC = """#!/bin/sh
if [ "$LC_ALL" = C ]; then exec /usr/bin/nproc; else echo deux; fi
"""


def test_login_scripts_do_not_affect_the_plan_and_bad_output_fails_only_the_host_concerned(site, host):
    site.hosts(good=host.variables("admin"), bad=host.variables("student"))
    site.settings(stack=[])
    clean = site.json("plan")

    host.write("/usr/local/bin/nproc", NPROC)
    host.run("chmod 755 /usr/local/bin/nproc")
    for user in ("admin", "student"):
        host.run(f"usermod --shell /bin/bash {user}")
        host.write(f"/home/{user}/.bashrc", BANNERS)
    assert site.json("plan") == clean

    live = "/home/student/.local/share/labrig/live/default/python"
    for name, content, message in (
        (live, "default/python-1/../../etc\n", "has the line 'default/python-1/../../etc'"),
        ("/home/student/.bashrc", "exec yes", "more than"),
        ("/home/student/.bashrc", r"printf '\033[2Jthis account is closed'; exit", "| this account is closed"),
    ):
        host.write(name, content)
        output = site.deploy(expect=1)
        assert message in output
        assert "\x1b" not in output
        assert dict(line.split()[:2] for line in output.strip().splitlines()[-2:]) == {"good": "ok", "bad": "failed"}
