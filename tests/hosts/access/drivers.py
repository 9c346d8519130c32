"""Publishes an NVIDIA driver for the tests of how a host reaches a repository."""

from tests.hosts.drivers.test_nvidia_under_apt import publish_nvidia_debs
from tests.hosts.drivers.test_nvidia_under_dnf import publish, turn_into


def publish_driver(host, repository, manager):
    """Make `repository` the host's only source of a driver, for apt or dnf."""
    if manager == "apt":
        host.run("rm -f /etc/apt/sources.list /etc/apt/sources.list.d/*")
        publish_nvidia_debs(repository, "595.10.01")
    else:
        turn_into(host, repository, "rocky", "10.1")
        repository.publish_key("rhel10/x86_64/CDF6BA43.pub")
        publish(repository, "rhel10/x86_64", "580.10.01")
