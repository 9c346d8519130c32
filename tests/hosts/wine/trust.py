"""Add a certificate to the roots that Windows trusts."""

import ctypes
import ssl
import sys
from pathlib import Path

certificate = ssl.PEM_cert_to_DER_cert(Path(sys.argv[1]).read_text())
crypt = ctypes.WinDLL("crypt32")
crypt.CertOpenStore.restype = ctypes.c_void_p
SYSTEM_STORE, LOCAL_MACHINE, X509, REPLACE = 10, 0x20000, 1, 3
store = ctypes.c_void_p(crypt.CertOpenStore(ctypes.c_void_p(SYSTEM_STORE), 0, None, LOCAL_MACHINE, "Root"))
assert crypt.CertAddEncodedCertificateToStore(store, X509, certificate, len(certificate), REPLACE, None)
crypt.CertCloseStore(store, 0)
