"""Retries and resumption, on a host and on the controller, against servers on loopback."""

import http.server
import ssl
import subprocess
import threading
from contextlib import contextmanager, suppress

import pytest

from labrig.errors import HostError
from labrig.fetch import downloads as controller
from labrig.shared import certificates, downloads
from labrig.shared.downloads import Download, NotFound, Refused, WrongHash
from labrig.shared.errors import JobError
from tests.hub import Hub, model, sha256

CONTENT, OTHER_CONTENT = model("one"), model("other")


@pytest.fixture
def waits(monkeypatch):
    monkeypatch.setattr(downloads.time, "sleep", (waits := []).append)
    return waits


@pytest.fixture
def hub():
    with Hub() as hub:
        hub.commit({"file": CONTENT})
        yield hub


@pytest.fixture
def save(hub, tmp_path, waits):
    def save(expected=None, name="file"):
        Download(f"{hub.store}/plain/{name}").save(tmp_path / "file", expected)
        assert [path.name for path in tmp_path.iterdir()] == ["file"]
        return (tmp_path / "file").read_bytes()

    return save


@pytest.mark.parametrize("sends_etags", [True, False])
def test_a_download_resumes_any_number_of_times_while_it_makes_progress(hub, save, sends_etags):
    hub.cuts, hub.sends_etags = [5000] * 10, sends_etags

    assert save() == CONTENT
    assert hub.transfers() == [None, *(f"bytes={start}-" for start in range(5000, 50_001, 5000))]


def test_a_download_restarts_if_the_server_ignores_ranges(hub, save):
    hub.cuts, hub.honours_ranges = [60_000], False

    assert save(sha256(CONTENT)) == CONTENT


def test_a_download_waits_for_an_outage_to_end(hub, save, waits):
    hub.cuts, hub.refusals = [60_000], [(502, {})] * 5

    assert save() == CONTENT
    assert waits == [1, 2, 5, 10, 20, 30]


@pytest.mark.parametrize(
    ("expected", "sends_etags", "later_content", "transfers"),
    [
        (None, True, CONTENT, ["bytes=1000-"]),
        (sha256(CONTENT), False, CONTENT, ["bytes=1000-"]),
        (None, False, OTHER_CONTENT, [None]),
        (None, True, OTHER_CONTENT, ["bytes=1000-", None]),
        (None, True, b"short", ["bytes=1000-", None]),
        (sha256(OTHER_CONTENT), False, OTHER_CONTENT, ["bytes=1000-", None]),
    ],
    ids=["by version", "by hash", "by nothing", "new version", "now shorter", "new hash"],
)
def test_a_later_run_resumes_only_the_same_file(hub, save, expected, sends_etags, later_content, transfers):
    hub.cuts, hub.sends_etags = [1000, 0, 0, 0], sends_etags
    with pytest.raises(JobError, match="cut short"):
        save(expected)
    hub.requests.clear()
    hub.commit({"file": later_content})

    assert (save(expected), hub.transfers()) == (later_content, transfers)


@pytest.mark.parametrize(
    ("answer", "expected", "error_type"),
    [
        ((404, {}), None, NotFound),
        ((410, {}), None, NotFound),
        ((403, {}), None, Refused),
        ((429, {"Retry-After": "86400"}), None, Refused),
        (None, sha256(OTHER_CONTENT), WrongHash),
    ],
)
def test_a_permanent_error_is_not_retried_and_leaves_no_file(hub, save, waits, tmp_path, answer, expected, error_type):
    hub.refusals = [answer] if answer else []

    with pytest.raises(error_type):
        save(expected)

    assert (len(hub.requests), waits, list(tmp_path.iterdir())) == (1, [], [])


@pytest.mark.parametrize(
    ("headers", "wait"),
    [
        ({"Retry-After": "120"}, 120),
        ({"Retry-After": "Thu, 01 Jan 1970 00:02:00 GMT"}, 21),
        ({"Retry-After": "soon"}, 1),
        ({"RateLimit": '"api";r=0;t=55'}, 56),
        ({"RateLimit": '"api";r=40;t=55'}, 1),
    ],
)
def test_a_retry_waits_as_long_as_the_servers_headers_ask(hub, save, waits, monkeypatch, headers, wait):
    monkeypatch.setattr(downloads.time, "time", lambda: 100)
    hub.refusals = [(429, headers)]

    assert (save(), waits) == (CONTENT, [wait])


def test_a_truncated_page_is_requested_again(hub, waits):
    hub.cuts = [10]

    page = Download(f"{hub.store}/plain/file".replace("://", "://me:secret@")).page()

    assert (page.url, page.content) == (f"{hub.store}/plain/file", CONTENT)


def test_the_controller_resumes_a_download_and_reports_404_and_401(hub, tmp_path):
    hub.cuts = [60_000]
    assert controller.download(f"{hub.store}/plain/file", tmp_path / "file", None, {}) == sha256(CONTENT)
    assert hub.transfers() == [None, "bytes=60000-"]

    with pytest.raises(HostError) as missing:
        controller.download(f"{hub.store}/plain/absent", tmp_path / "absent", None, {})
    hub.refusals = [(401, {})]
    with pytest.raises(HostError) as failure:
        controller.download(f"{hub.store}/plain/file", tmp_path / "refused", None, {})
    assert "404" in missing.value.evidence[0]
    assert "401" in failure.value.evidence[0]


@contextmanager
def https_server(folder):
    """Serve HTTPS, and yield the URL, the requested paths and the certificate, which no system trusts."""
    key, certificate, requested = folder / "key.pem", folder / "certificate.pem", []
    options = "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:prime256v1 -nodes -subj /CN=test -addext"
    command = ["openssl", *options.split(), "subjectAltName=IP:127.0.0.1", "-keyout", key, "-out", certificate]
    subprocess.run(command, check=True, capture_output=True)

    class Handler(http.server.BaseHTTPRequestHandler):
        def handle(self):
            with suppress(OSError):
                super().handle()

        def do_GET(self):
            requested.append(self.path)
            self.send_response_only(200)
            self.end_headers()
            self.wfile.write(b"content")

    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(certificate, key)
    with http.server.HTTPServer(("127.0.0.1", 0), Handler) as server:
        server.socket = context.wrap_socket(server.socket, server_side=True)
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        try:
            yield f"https://127.0.0.1:{server.server_port}/file", requested, certificate.read_text()
        finally:
            server.shutdown()


@pytest.mark.parametrize("microsoft_has_root", [True, False])
def test_windows_fetches_a_missing_root_certificate_and_python_still_verifies(
    tmp_path, monkeypatch, waits, microsoft_has_root
):
    # A file stands in for Windows' certificate store.
    store, chain_pems = tmp_path / "store.pem", []
    monkeypatch.setenv("SSL_CERT_FILE", str(store))

    def fetch_root(chain):
        chain_pems.extend(map(ssl.DER_cert_to_PEM_cert, chain))
        if microsoft_has_root:
            store.write_text(chain_pems[-1])

    monkeypatch.setattr(certificates, "_fetch_root", fetch_root)
    with https_server(tmp_path) as (url, requested, certificate):
        if microsoft_has_root:
            assert Download(url, "token").page().content == b"content"
        else:
            with pytest.raises(JobError, match="certificate verify failed"):
                Download(url, "token").page()

    assert (chain_pems, requested, waits) == ([certificate], ["/file"] * microsoft_has_root, [])
