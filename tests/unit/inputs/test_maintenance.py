"""Maintenance windows, and the steps that wait for a window or for an idle GPU."""

import json
from datetime import datetime, timezone
from pathlib import Path

import pytest
import yaml

from labrig.inputs.maintenance import parse_window
from tests.unit.probes import plan_probed

MACHINES = yaml.safe_load((Path(__file__).parents[1] / "machines.yml").read_text())
WORKING = MACHINES["the hold covers 32-bit twins, and not an older version's leftovers"]["probe"]
WORKING = WORKING | {"packages": "hi  nvidia-dkms-580-open 580.95.05-0ubuntu1"}
NEEDS_A_REBOOT = MACHINES["the same, where labrig may reboot"]["probe"]
NO_DRIVER = {"pci": "0000:01:00.0 10de:2204"}
RADEON = MACHINES["AMD's module does not hide a signed one that works"]["probe"] | {"secure-boot": "0"}
NIGHTS = "22:00-06:00 UTC"


def at(time):
    """Return a time such as "Tue 12:00" as a datetime in the week that starts on Monday 1 March 2027."""
    day, clock = time.split()
    day = 1 + ["Mon", "Tue", "Wed", "Thu", "Fri", "Sat", "Sun"].index(day)
    return datetime(2027, 3, day, *map(int, clock.split(":")), tzinfo=timezone.utc)


@pytest.mark.parametrize(
    ("text", "inside", "outside"),
    [
        ("22:00-06:00 UTC", ["Wed 22:00", "Mon 0:00", "Sun 23:59", "Thu 5:59"], ["Wed 21:59", "Thu 6:00"]),
        ("Mon-Fri 22:00-06:00 UTC", ["Sat 5:00", "Mon 23:00"], ["Mon 5:00", "Sat 23:00"]),
        ("sunday 23:30 - 1:00 utc", ["Mon 0:30"], ["Sun 0:30", "Mon 1:00"]),
        ("Fri-Mon UTC", ["Fri 0:00", "Mon 23:59"], ["Tue 0:00", "Thu 23:59"]),
        ("weekdays 20-24; Sat, Sun UTC", ["Tue 23:59", "Sun 12:00"], ["Wed 0:00"]),
        ("Mon 01:00-02:00, Sat 03:00-04:00 UTC", ["Mon 1:00", "Sat 3:00"], ["Mon 3:00", "Sat 1:00"]),
        ("01:00-02:00,12:00-13:00 UTC", ["Mon 1:00", "Mon 12:00"], ["Mon 3:00"]),
        ("Mon 02:00-04:00 Asia/Tokyo", ["Sun 17:00"], ["Mon 2:00"]),
        ("02:00-04:00 UTC-05:30", ["Mon 7:30"], ["Mon 7:29", "Mon 2:00"]),
    ],
)
def test_a_window_is_open_only_on_its_days_and_hours(text, inside, outside):
    assert [time for time in (*inside, *outside) if parse_window(text).is_open(at(time))] == inside


def test_a_window_follows_daylight_saving_time():
    window = parse_window("22:00-23:00 Europe/Berlin")
    assert [window.is_open(datetime(2027, month, 1, 20, 30, tzinfo=timezone.utc)) for month in (1, 7)] == [False, True]


def test_a_window_without_a_time_zone_uses_the_controllers_zone():
    assert parse_window("09:00-10:00").is_open(datetime(2027, 3, 1, 9, 30).astimezone().astimezone(timezone.utc))


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        ("22:00", "a different end"),
        ("03:00-03:00", "a different end"),
        ("25:00-26:00", "not a time of day"),
        ("22:00-24:30", "not a time of day"),
        ("Mon-Fry", "'fry' is not a day"),
        ("22:00-06:00 Sat", "days come first"),
        ("22:00-06:00 Europe/Berlim", "the time zone Europe/Berlim"),
        ("0 2 * * 6", "days come first"),
        (";", "no days"),
    ],
)
def test_a_window_that_could_be_misread_is_refused(text, reason):
    with pytest.raises(ValueError, match=reason):
        parse_window(text)


@pytest.mark.parametrize(
    ("probe", "settings"),
    [
        (WORKING, {"driver_version": 595, "reboot": "always"}),
        (NO_DRIVER, {}),
        (NEEDS_A_REBOOT, {"reboot": "always"}),
        (NEEDS_A_REBOOT, {"reboot": "when-idle"}),
        (RADEON, {"amdgpu_dkms": "true"}),
        ({"pci": "0000:01:00.0 1002:73bf", "os-release": "ID=debian\nVERSION_ID=13"}, {}),
    ],
)
def test_drivers_and_reboots_wait_for_the_window(folder, probe, settings):
    settings = settings | {"stack": "[]", "maintenance_window": NIGHTS}

    by_day, by_night = (plan_probed(folder.root, probe, settings, at(time)) for time in ("Tue 12:00", "Tue 23:00"))

    assert (by_day["status"], by_day["steps"]) == ("deferred", [])
    assert "closed until Tuesday at 22:00 UTC" in by_day["problems"][0]["message"]
    assert by_night["status"] == "changes"


@pytest.mark.parametrize(
    ("probe", "settings"), [(WORKING, {"driver_version": 595, "reboot": "always"}), (RADEON, {"amdgpu_dkms": "true"})]
)
def test_a_gpu_job_delays_only_the_driver_and_a_desktop_delays_nothing(folder, probe, settings):
    desktop = "2101 gnome-remote-de\n2230 kwin_wayland\n3100 chrome"

    idle, busy = (
        plan_probed(folder.root, probe | {"gpu-jobs": jobs}, settings | {"stack": "torch"}, at("Tue 12:00"))
        for jobs in (desktop, f"{desktop}\n4242 python3")
    )

    assert (idle["driver"]["action"], busy["driver"]["action"]) == ("install", "keep")
    assert "a job is running on the GPU (python3)" in json.dumps(busy["problems"])
    *_, stack, last = busy["steps"]
    assert ("torch" in stack["why"], last["name"]) == (True, "Link /usr/local/bin/labrig-env")
