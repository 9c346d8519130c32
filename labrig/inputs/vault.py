"""Decrypts what Ansible Vault has encrypted. The plain text stays in memory."""

import hashlib
import hmac
import os
import subprocess
from collections.abc import Sequence
from functools import cached_property
from pathlib import Path

import click

from labrig.errors import InputError
from labrig.inputs.reading import label, read_bytes
from labrig.shared.text import decode

_HEADER = "$ANSIBLE_VAULT"
_ROUNDS = 10_000
_PASSWORD_HINT = "pass --vault-password-file or --ask-vault-pass to labrig, or set ANSIBLE_VAULT_PASSWORD_FILE"


def is_encrypted(text: str) -> bool:
    return text.lstrip().startswith(_HEADER)


class Vault:
    """A decrypter that reads its passwords only when they are first needed, and tries each in turn."""

    def __init__(self, password_files: Sequence[Path] = (), *, ask: bool = False) -> None:
        self._files, self._ask = password_files, ask
        self._plain: dict[str, str] = {}

    def decrypt(self, text: str, where: str) -> str:
        if text not in self._plain:
            self._plain[text] = self._decrypt(str(text), where)
        return self._plain[text]

    @cached_property
    def _passwords(self) -> list[bytes]:
        passwords = list(map(_read_password, self._files))
        if self._ask:
            passwords.append(click.prompt("Vault password", hide_input=True, err=True).strip().encode())
        return passwords

    def _decrypt(self, text: str, where: str) -> str:
        if not self._passwords:
            raise InputError(f"{where}: is encrypted with Ansible Vault, and no password was given; {_PASSWORD_HINT}")
        try:
            body = bytes.fromhex(text.strip().partition("\n")[2])
            salt, signature, encrypted = map(bytes.fromhex, body.decode().split("\n"))
            for password in self._passwords:
                keys = hashlib.pbkdf2_hmac("sha256", password, salt, _ROUNDS, 80)
                if hmac.compare_digest(hmac.digest(keys[32:64], encrypted, "sha256"), signature):
                    return decode(_aes_decrypt(encrypted, keys[:32], keys[64:]))
        except ValueError:
            raise InputError(f"{where}: the encrypted text is damaged, or does not hold UTF-8 text") from None
        raise InputError(f"{where}: the vault password does not decrypt it")


def _aes_decrypt(encrypted: bytes, key: bytes, counter: bytes) -> bytes:
    # Few sites have a vault, and the library is slow to load.
    from cryptography.hazmat.primitives import ciphers, padding

    padded = ciphers.Cipher(ciphers.algorithms.AES(key), ciphers.modes.CTR(counter)).decryptor().update(encrypted)
    unpadder = padding.PKCS7(128).unpadder()
    return unpadder.update(padded) + unpadder.finalize()


def _read_password(file: Path) -> bytes:
    content = read_bytes(file)
    # A file on a Windows drive counts as executable under WSL, whatever it contains.
    if content.startswith((b"#!", b"\x7fELF")) and os.access(file, os.X_OK):
        try:
            content = subprocess.run([file.absolute()], stdout=subprocess.PIPE, check=True).stdout.strip(b"\r\n")
        except (OSError, subprocess.CalledProcessError) as error:
            raise InputError(f"{label(file)}: the script gave no vault password: {error}") from None
    else:
        content = content.strip()
    if not content:
        raise InputError(f"{label(file)}: the vault password is empty")
    return content
