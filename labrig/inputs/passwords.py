"""Reads a password as Ansible does: from a file, from a script, or at a prompt."""

import os
import subprocess
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import click

from labrig.errors import InputError
from labrig.inputs.reading import label, read_bytes


@dataclass(frozen=True)
class PasswordSource:
    """A password that is read once, when it is first needed. Without a `file`, the user is asked for the `title`."""

    title: str
    file: Path | None = None
    vault_id: str = "default"

    @cached_property
    def password(self) -> bytes:
        if not (password := self._read(self.file) if self.file else self._ask()):
            raise InputError(f"{label(self.file) if self.file else 'the prompt'}: the {self.title} is empty")
        return password

    def _ask(self) -> bytes:
        try:
            answer: str = click.prompt(f"Enter the {self.title}", hide_input=True, err=True)
        except click.Abort as error:
            if isinstance(error.__context__, EOFError):
                raise InputError(f"there is no terminal to ask for the {self.title}; give it in a file") from None
            raise
        return answer.strip().encode()

    def _read(self, file: Path) -> bytes:
        content = read_bytes(file)
        # A file on a Windows drive counts as executable under WSL, whatever it contains.
        if not (content.startswith((b"#!", b"\x7fELF")) and os.access(file, os.X_OK)):
            return content.strip()
        # A "client" script serves several vault ids.
        arguments = ["--vault-id", self.vault_id] if file.stem.endswith("-client") else []
        try:
            script = subprocess.run([file.absolute(), *arguments], stdout=subprocess.PIPE, check=True)
        except (OSError, subprocess.CalledProcessError) as error:
            raise InputError(f"{label(file)}: the script gave no {self.title}: {error}") from None
        return script.stdout.strip(b"\r\n")
