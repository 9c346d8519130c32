"""Makes Windows fetch the root certificate that a server needs.

A fresh PC has few root certificates, and fetches a missing root from Microsoft when its API needs it. Python only
reads the certificates that are there already. Verification stays with Python: nothing here decides what is trusted.
"""

import ctypes
import http.client
import ssl
import sys
import urllib.error
import urllib.request
from collections.abc import Callable, Sequence
from contextlib import ExitStack, suppress
from ctypes import byref, c_uint32, c_void_p
from typing import Any

_X509_ENCODING, _STORE_IN_MEMORY, _USE_EXISTING = 1, 2, 2


class _ChainParameters(ctypes.Structure):
    """The structure CERT_CHAIN_PARA, which here asks for no particular usage."""

    _fields_ = (("size", c_uint32), ("requested_usage", c_void_p * 3))


def _build_chain_with_windows(certificates: Sequence[bytes]) -> None:
    """Build the chain, which makes Windows fetch a missing root. The server's certificate comes first."""
    windows: Any = ctypes
    crypt32 = windows.WinDLL("crypt32")
    crypt32.CertOpenStore.restype = c_void_p
    with ExitStack() as handles:
        store, leaf, chain = c_void_p(), c_void_p(), c_void_p()
        store.value = crypt32.CertOpenStore(c_void_p(_STORE_IN_MEMORY), 0, None, 0, None)
        if not store:
            return
        handles.callback(crypt32.CertCloseStore, store, 0)
        for number, der in enumerate(certificates):
            added = None if number else byref(leaf)
            crypt32.CertAddEncodedCertificateToStore(store, _X509_ENCODING, der, len(der), _USE_EXISTING, added)
        if not leaf:
            return
        handles.callback(crypt32.CertFreeCertificateContext, leaf)
        parameters = _ChainParameters(ctypes.sizeof(_ChainParameters))
        if crypt32.CertGetCertificateChain(None, leaf, None, store, byref(parameters), 0, None, byref(chain)):
            crypt32.CertFreeCertificateChain(chain)


_fetch_root: Callable[[Sequence[bytes]], None] | None = _build_chain_with_windows if sys.platform == "win32" else None


class RootFetchingHandler(urllib.request.HTTPSHandler):
    """An HTTPS handler that retries once Windows has fetched the root. Each connection rereads the system store."""

    def https_open(self, request: urllib.request.Request) -> http.client.HTTPResponse:
        try:
            return self.do_open(http.client.HTTPSConnection, request)
        except urllib.error.URLError as error:
            if not _fetch_root or not isinstance(error.reason, ssl.SSLCertVerificationError):
                raise
        unverified = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
        unverified.check_hostname, unverified.verify_mode = False, ssl.CERT_NONE
        with suppress(urllib.error.URLError):
            self.do_open(_HandshakeOnly, request, context=unverified)
        return self.do_open(http.client.HTTPSConnection, request)


class _HandshakeOnly(http.client.HTTPSConnection):
    """A connection that collects the server's certificates, through any proxy, and fails before sending a request."""

    def connect(self) -> None:
        assert _fetch_root
        super().connect()
        # The public method came only with Python 3.13.
        chain: list[Any] = self.sock._sslobj.get_unverified_chain() or []  # type: ignore[union-attr]
        self.close()
        _fetch_root([ssl.PEM_cert_to_DER_cert(certificate.public_bytes()) for certificate in chain])
        raise ConnectionAbortedError("nothing is sent to a server that is not verified")
