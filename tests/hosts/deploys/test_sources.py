"""Where packages and sources come from, online and off."""

import shutil

import pytest

from labrig.catalogue import Catalogue
from tests.hosts.helpers import NO_NETWORK, commit_all, download


@pytest.mark.installs_uv
def test_an_offline_host_is_served_from_the_wheelhouse(small_site, host):
    wheelhouse = small_site.root / "wheels"
    download(wheelhouse, "six")
    shutil.make_archive(wheelhouse / "greeter-1", "gztar", small_site.root, "greeter")
    source = "https://downloads.invalid/greeter-1.tar.gz"
    small_site.settings(stack=["units", "greeter"], offline=True, wheelhouse="wheels", greeter_source=source)
    assert "the wheelhouse lacks uv" in small_site.deploy(expect=1)

    # The host could reach the index, and must not.
    download(wheelhouse, f"uv=={Catalogue.load(small_site.root).rows('uv')[0]['version']}")
    assert "units could not be installed" in small_site.deploy(expect=1)

    host.run(NO_NETWORK)
    download(wheelhouse, "humanize==4.11.0")
    assert "installed units from the wheelhouse" in small_site.deploy()
    assert small_site.json("plan")["ws"]["components"]["units"]["source"] == "the wheelhouse"
    assert host.run("/opt/labrig/bin/greet", "student") == "hello world"


def test_python_packages_cannot_change_a_version_that_a_component_pins(small_site, host):
    small_site.settings(stack=["units"], python_packages=["humanize>=4.12"])

    assert "python_packages could not be installed" in small_site.deploy(expect=1)

    assert not host.succeeds("ls /opt/labrig/bin/python")


@pytest.mark.installs_uv
def test_a_mirror_of_the_index_is_used(small_site, host, served):
    folder, url = served
    download(folder / "humanize", "humanize==4.11.0")
    download(folder / "uv", f"uv=={Catalogue.load(small_site.root).rows('uv')[0]['version']}")
    host.run(NO_NETWORK)
    small_site.settings(stack=["units"], python_index_url=url.replace("//", "//user:token123@"))

    output = small_site.deploy()

    assert "token123" not in output + (small_site.root / "labrig.lock").read_text()
    assert not host.succeeds("grep -r token123 /opt/labrig/logs /opt/labrig/generations /opt/labrig/jobs")


def test_an_archive_is_locked_at_first_use(small_site, host, served):
    folder, url = served
    shutil.make_archive(folder / "greeter", "zip", small_site.root, "greeter")
    small_site.settings(stack=["greeter"], greeter_source=f"{url}/greeter.zip")
    small_site.deploy()

    small_site.write("greeter/extra.txt", "somebody changed the release")
    shutil.make_archive(folder / "greeter", "zip", small_site.root, "greeter")
    host.run("rm -r /opt/labrig")
    shutil.rmtree(small_site.build_cache)

    assert "not the expected" in small_site.deploy(expect=1)


@pytest.mark.parametrize("is_url", [True, False], ids=["url", "path"])
def test_a_branch_is_locked_as_a_commit(small_site, boot, is_url):
    project = small_site.root / "greeter"
    commit = commit_all(project)
    host = boot(f"--bind-ro={project}:/srv/greeter")
    host.run(
        "git config --system safe.directory '*'; git config --system url./srv/greeter.insteadOf file://" + str(project)
    )
    small_site.hosts(ws=host.variables())
    small_site.settings(
        stack=["greeter"], greeter_source=f"file://{project}" if is_url else "greeter", greeter_ref="main"
    )
    small_site.deploy()
    assert commit in (small_site.root / "labrig.lock").read_text()

    small_site.write("greeter/greet.c", "the branch has moved on, and no longer compiles")
    commit_all(project)
    host.run("rm -r /opt/labrig")
    shutil.rmtree(small_site.build_cache)
    small_site.deploy()

    assert host.run("/opt/labrig/bin/greet") == "hello world"


@pytest.mark.parametrize("option", ["NO_SUCH_OPTION", "GGML_NO_SUCH_OPTION"])
def test_a_cmake_option_that_the_build_ignores_is_an_error(small_site, host, option):
    # ggml reads every variable of its own prefix, which hides the unknown ones from CMake's warning.
    with (small_site.root / "greeter/CMakeLists.txt").open("a") as file:
        file.write('string(CONCAT name GGML_ NO_SUCH_OPTION)\nset(copy "${${name}}")\n')
    small_site.settings(stack=["greeter"], greeter_options={option: "ON"})

    assert f"the build ignores the CMake option {option}" in small_site.deploy(expect=1)

    assert not host.succeeds("ls /tmp/compiles")


def test_an_older_fork_builds_with_its_old_option_and_program_names(small_site, host):
    project = small_site.root / "greeter/CMakeLists.txt"
    loud = 'option(LLAMA_LOUD "")\nif(LLAMA_LOUD)\nset(GREETING "hello!")\nendif()\nadd_executable'
    project.write_text(project.read_text().replace("(greet ", "(main ").replace("add_executable", loud))
    small_site.settings(stack=["greeter"], greeter_is_old=True)

    small_site.deploy()

    assert host.run("/opt/labrig/bin/greet") == "hello! world"


def test_a_commit_of_a_local_clone_is_sent_with_its_submodules(small_site, host):
    project = small_site.root / "greeter"
    small_site.write("greeter/vendor/name.h", '#define NAME "submodule"\n')
    code = (project / "greet.c").read_text()
    small_site.write("greeter/greet.c", '#include "vendor/name.h"\n' + code.replace('"world"', "NAME"))
    commit_all(project / "vendor")
    commit_all(project)
    small_site.settings(stack=["greeter"], greeter_ref="main")

    small_site.deploy()

    assert host.run("/opt/labrig/bin/greet") == "hello submodule"
