"""The equivalent of playbook.yml, written with pyinfra's own facts and operations."""

from pyinfra import host
from pyinfra.facts.server import Command
from pyinfra.operations import files, server

for reading in host.loop(host.data.readings):
    if (host.get_fact(Command, reading["command"]) or "").strip() != reading["expected"]:
        server.shell(name=reading["name"], commands="false")

server.user(name="Build account", user="labrig", ensure_home=False)

for file in host.loop(host.data.files):
    files.put(name=file["dest"], src=file["src"], dest=file["dest"], create_remote_dir=False)
