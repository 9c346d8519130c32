"""Downloads on the Windows test host, from servers on loopback."""

import pytest

from tests.hub import Hub, model, sha256
from tests.sites import REPOSITORY
from tests.unit.worker.test_downloads import https_server

pytestmark = pytest.mark.slow


def test_an_installer_download_resumes_and_a_missing_installer_is_requested_only_once(pc):
    changes, content = (REPOSITORY / "files/windows/changes.ps1").read_text(), model("installer")
    with Hub(cuts=[30_000, 30_000], refusals=[(503, {})]) as hub:
        hub.commit({"setup.exe": content})
        save = rf"Save-Download {hub.store}/plain/setup.exe C:\temp\setup.exe"
        found = pc.powershell(f"{changes}\n{save}\n(Get-FileHash C:/temp/setup.exe).Hash")
        assert found.strip().lower() == sha256(content)
        assert hub.transfers() == [None, "bytes=30000-", "bytes=60000-", "bytes=60000-"]

        hub.requests.clear()
        answer = pc.attempt_powershell(f"{changes}\n{save.replace('plain/setup', 'plain/absent')}")
        assert ("404" in answer.output, len(hub.requests)) == (True, 1)


def test_windows_builds_the_certificate_chain_of_an_unknown_server_and_the_server_stays_untrusted(pc, tmp_path):
    pc.put(r"C:\rig\certificates.py", (REPOSITORY / "labrig/shared/certificates.py").read_text())
    with https_server(tmp_path) as (url, asked, _):
        program = f"""
import ctypes, urllib.request, certificates
crypt32, chains = ctypes.WinDLL("crypt32"), []
free = crypt32.CertFreeCertificateChain
crypt32.CertFreeCertificateChain = lambda chain: (chains.append(chain), free(chain))
ctypes.WinDLL = lambda _: crypt32
try:
    urllib.request.build_opener(certificates.RootFetchingHandler).open("{url}")
except OSError as error:
    print(len(chains), type(error.reason).__name__)
"""
        pc.put(r"C:\rig\fetch.py", program)
        assert pc.cmd(r"C:\rig\python\python.exe C:\rig\fetch.py") == "1 SSLCertVerificationError"
    assert not asked
