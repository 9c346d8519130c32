"""Which driver installers a Windows host is given, in which order, and when a driver that works is replaced."""

import json
from dataclasses import replace

import pytest

from labrig.apply.described import describe
from labrig.component.context import RunState
from labrig.plan.planner import Planner
from labrig.site.site import Site

RTX_4070, RTX_5060_TI, GTX_1080, RTX_A6000 = "10de:2786", "10de:2d04", "10de:1b80", "10de:2230"
RX_7900_XTX, RX_6800, RX_5700, RYZEN_7000, RYZEN_9000 = "1002:744c", "1002:73bf", "1002:731f", "1002:164e", "1002:13c0"


@pytest.fixture
def pc(folder):
    def plan(*pci, os="windows-11", driver=None, is_controller=False, state=None, **settings):
        site, description = Site(folder.root), {"os": os, "pci": list(pci), "driver": driver}
        machine, host_settings = describe(
            site, folder.write("pc.yml", description | {"vars": {"stack": [], **settings}})
        )
        machine = replace(machine, is_controller=is_controller, drivers=replace(machine.drivers, **state or {}))
        return Planner(site.root, site.catalogue, site.tasks, site.lock).plan(machine, host_settings, {}, RunState())

    return plan


class Recorder:
    """A fake host that records the request that run_installer.ps1 would get."""

    def report(self, text):
        pass

    def send_source(self, source, path):
        self.sent = source.local.name

    def script(self, name, request):
        self.request = json.loads(request)
        return ""


def run_installer(plan):
    host = Recorder()
    plan.driver.steps[0].run(host)
    return host


def files(plan):
    return [installer["file"].rpartition("\\")[2] for installer in run_installer(plan).request["installers"]]


@pytest.mark.parametrize(
    ("cards", "settings", "versions"),
    [
        ([RTX_4070], {}, ["610.47", "610.88", "581.80"]),
        ([RTX_5060_TI], {}, ["610.47", "610.88", "581.80"]),
        ([GTX_1080], {}, ["582.78", "582.66", "581.80"]),
        ([RTX_4070, GTX_1080], {}, ["581.80"]),
        ([RTX_4070, GTX_1080], {"gpu_arch": ["sm_89"]}, ["581.80", "610.47", "610.88"]),
        ([RTX_A6000], {}, ["582.78", "582.99", "610.47"]),
        ([RTX_4070], {"driver_version": "610"}, ["610.47", "610.88"]),
        ([RTX_4070], {"driver_version": "580"}, ["581.80"]),
        ([RTX_4070], {"driver_version": "596.49"}, ["596.49"]),
    ],
)
def test_nvidia_installers_support_every_card_and_respect_driver_version(pc, cards, settings, versions):
    plan = pc(*cards, **settings)

    assert plan.driver.version == versions[0]
    assert [name.partition("-")[0] for name in files(plan)] == versions


@pytest.mark.parametrize(
    ("cards", "packages"),
    [
        ([RX_7900_XTX], "bc"),
        ([RX_6800], "ac"),
        ([RX_6800, RYZEN_7000], "ac"),
        ([RX_7900_XTX, RYZEN_7000], "c"),
        ([RYZEN_9000, RX_7900_XTX], "c"),
        ([RX_7900_XTX, RX_5700], "c"),
    ],
)
def test_amds_installer_also_supports_the_cards_that_the_stack_does_not_use(pc, cards, packages):
    expected = [f"whql-amd-software-adrenalin-edition-26.10.2-win11-{package}.exe" for package in packages]

    assert files(pc(*cards, driver_version="26.10.2")) == expected


def test_an_installer_has_the_vendors_mirror_as_a_second_url(pc):
    first = run_installer(pc(RTX_4070)).request["installers"][0]

    assert [url.split("/")[2] for url in first["urls"]] == [
        "us.download.nvidia.com",
        "international.download.nvidia.com",
    ]


def test_an_installer_that_the_site_names_has_no_fallback(pc):
    request = run_installer(pc(RTX_4070, nvidia_driver_installer="https://files.example.org/driver.exe")).request

    assert [installer["urls"] for installer in request["installers"]] == [["https://files.example.org/driver.exe"]]


def test_an_offline_host_takes_a_fallback_that_the_wheelhouse_has(folder, pc):
    name = "610.88-desktop-win10-win11-64bit-international-dch-whql.exe"
    folder.write(f"wheels/{name}", "")
    plan = pc(RTX_4070, offline=True, wheelhouse="wheels")

    assert (run_installer(plan).sent, files(plan)) == (name, [name])


@pytest.mark.parametrize(("card", "old", "new"), [(RTX_4070, "566.36", "610.47"), (RX_7900_XTX, "25.5.1", "26.10.2")])
def test_a_pc_that_provisions_itself_can_replace_its_driver(pc, card, old, new):
    options = {"driver": old, "driver_version": new, "is_controller": True}

    plan = pc(card, **options, state={"logins": ("ada",)})
    assert ([step.name for step in plan.driver.steps], plan.problems) == ([f"Install driver {new}"], [])

    busy = pc(card, **options, state={"gpu_jobs": 1})
    assert (busy.driver.steps, busy.problems[0].code) == ((), "driver-waits")


def test_a_pc_that_provisions_itself_is_left_for_its_owner_to_reboot(folder):
    site = Site(folder.root)
    description = {"os": "windows-11", "pci": [RTX_4070], "driver": "610.47", "vars": {"stack": [], "reboot": "always"}}
    machine, host_settings = describe(site, folder.write("pc.yml", description))
    machine = replace(machine, is_controller=True, windows=replace(machine.windows, installed={"nvidia_driver": True}))

    plan = Planner(site.root, site.catalogue, site.tasks, site.lock).plan(machine, host_settings, {}, RunState())

    assert (plan.driver.steps, plan.problems[0].remedy) == ((), "reboot the host, and deploy again")
