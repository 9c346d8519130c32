"""Decrypts what Ansible Vault has encrypted. The plain text stays in memory."""

import hashlib
import hmac
from collections.abc import Sequence

from labrig.errors import InputError
from labrig.inputs.passwords import PasswordSource
from labrig.shared.text import decode

_HEADER = "$ANSIBLE_VAULT"
_ROUNDS = 10_000
_PASSWORD_HINT = "pass --vault-password-file or --ask-vault-pass to labrig, or set ANSIBLE_VAULT_PASSWORD_FILE"


def is_encrypted(text: str) -> bool:
    return text.lstrip().startswith(_HEADER)


class Vault:
    """A decrypter that tries each password in turn, starting with those of the text's vault id."""

    def __init__(self, sources: Sequence[PasswordSource] = ()) -> None:
        self._sources = sources
        self._plain: dict[str, str] = {}

    def decrypt(self, text: str, where: str) -> str:
        if text not in self._plain:
            self._plain[text] = self._decrypt(str(text), where)
        return self._plain[text]

    def _decrypt(self, text: str, where: str) -> str:
        if not self._sources:
            raise InputError(f"{where}: is encrypted with Ansible Vault, and no password was given; {_PASSWORD_HINT}")
        header, _, body = text.strip().partition("\n")
        vault_id = [*header.strip().split(";")[3:], "default"][0]
        unread: list[str] = []
        try:
            salt, signature, encrypted = map(bytes.fromhex, bytes.fromhex(body).decode().split("\n"))
            for source in sorted(self._sources, key=lambda source: source.vault_id != vault_id):
                try:
                    keys = hashlib.pbkdf2_hmac("sha256", source.password, salt, _ROUNDS, 80)
                except InputError as error:  # it may be another team's password, which this text does not need
                    unread += error.messages
                    continue
                if hmac.compare_digest(hmac.digest(keys[32:64], encrypted, "sha256"), signature):
                    return decode(_aes_decrypt(encrypted, keys[:32], keys[64:]))
        except ValueError:
            raise InputError(f"{where}: the encrypted text is damaged, or does not hold UTF-8 text") from None
        hint = "" if vault_id == "default" else f"; its vault id is {vault_id}"
        wrong = [f"{where}: the vault password does not decrypt it{hint}"] * (len(unread) < len(self._sources))
        raise InputError(*unread, *wrong)


def _aes_decrypt(encrypted: bytes, key: bytes, counter: bytes) -> bytes:
    # Few sites have a vault, and the library is slow to load.
    from cryptography.hazmat.primitives import ciphers, padding

    padded = ciphers.Cipher(ciphers.algorithms.AES(key), ciphers.modes.CTR(counter)).decryptor().update(encrypted)
    unpadder = padding.PKCS7(128).unpadder()
    return unpadder.update(padded) + unpadder.finalize()
