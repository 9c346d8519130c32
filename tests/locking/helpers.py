import hashlib
from pathlib import Path

import yaml

HERE = Path(__file__).parent


def add_engine(site, vendor, *builds):
    """Add the `engine` task and its catalogue rows to the site, and publish its wheels to the vendor's index.

    `builds` are (version, variant, oldest driver), best first. Each build requires `gear`, which is published too.
    """
    site.write("tasks/engine.py", (HERE / "engine.py").read_text())
    provenance = {"index": vendor.url, "source": "a test", "date": "2026-12-25", "evidence": "documented"}
    rows = [
        {"version": version, "variant": variant, "driver": driver} | provenance for version, variant, driver in builds
    ]
    site.write("catalogue/engine.yml", {"engine": rows})
    for version, variant, _ in builds:
        vendor.publish("engine", f"{version}+{variant}", "gear")
    vendor.publish("gear", "1.0", text=" from the vendor")


def lock_text(site):
    return (site.root / "labrig.lock").read_text()


def pins(site, name):
    return [pin["chosen"] for pin in yaml.safe_load(lock_text(site))["pins"] if pin["name"] == name]


def sha256(path):
    return hashlib.sha256(path.read_bytes()).hexdigest()


def changes(document):
    return {
        (change["kind"], change["name"]): (change["from"], change["to"])
        for change in document["changes"]
        if change["kind"] != "files"
    }
