"""Limits on memory and disk that keep a build from taking the host down."""

import pytest

from tests.hosts.helpers import compiles

# Each object takes 300 MB for three seconds, then logs its name and its priority.
MEMORY_HUNGRY_TARGETS = """
foreach(name one two three)
    add_custom_command(OUTPUT ${name} VERBATIM
        COMMAND python3 -c "import time; held = b'x' * 300_000_000; time.sleep(3)"
        COMMAND sh -c "touch ${name}; echo ${name}:`nice` >>/tmp/compiles")
endforeach()
add_custom_target(hungry DEPENDS one two three)
add_dependencies(gate hungry)
"""


@pytest.fixture
def hungry_site(small_site):
    with (small_site.root / "greeter/CMakeLists.txt").open("a") as file:
        file.write(MEMORY_HUNGRY_TARGETS)
    return small_site


def test_a_compile_that_runs_out_of_memory_resumes_with_fewer_jobs(hungry_site, host):
    hungry_site.settings(stack=["greeter"], build_memory_gb=0.5, greeter_build_env={"MAX_JOBS": "2"})

    output = hungry_site.deploy()

    assert output.index("with 2 jobs, in 512 MB") < output.index("ran out of memory") < output.index("with 1 job,")
    assert compiles(host) == ["labrig", "one:10", "three:10", "two:10"]


def test_a_compile_fails_with_an_explanation_when_a_single_job_exceeds_the_memory_limit(hungry_site):
    hungry_site.settings(stack=["greeter"], build_memory_gb=0.2)

    assert "even one job of the compile needs more than 204 MB" in hungry_site.deploy(expect=1)


def test_too_little_disk_space_stops_a_build_before_the_compile(small_site, host):
    small_site.settings(stack=["doubler"], doubler_disk=10**9)

    assert "the build needs 1000000000 MB of disk" in small_site.deploy(expect=1)

    assert compiles(host) == []


def test_a_build_without_code_for_the_target_gpu_is_not_cached(small_site, host):
    small_site.settings(stack=["doubler"], doubler_targets=["sm_86"])

    assert "the result has no code for sm_86" in small_site.deploy(expect=1)

    assert not small_site.build_cache.exists()
    assert not host.succeeds("ls /opt/labrig/cache/builds/*")
