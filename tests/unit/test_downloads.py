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

ONE, OTHER = model("one"), model("other")


@pytest.fixture
def waits(monkeypatch):
    monkeypatch.setattr(downloads.time, "sleep", (waits := []).append)
    return waits


@pytest.fixture
def hub():
    with Hub() as hub:
        hub.commit({"file": ONE})
        yield hub


@pytest.fixture
def save(hub, tmp_path, waits):
    def save(expected=None, name="file"):
        Download(f"{hub.store}/plain/{name}").save(tmp_path / "file", expected)
        assert [path.name for path in tmp_path.iterdir()] == ["file"]
        return (tmp_path / "file").read_bytes()

    return save


@pytest.mark.parametrize("tells_versions", [True, False])
def test_any_number_of_cuts_is_survived_while_it_gets_further(hub, save, tells_versions):
    hub.cuts, hub.tells_versions = [5000] * 10, tells_versions

    assert save() == ONE
    assert hub.transfers() == [None, *(f"bytes={start}-" for start in range(5000, 50_001, 5000))]


def test_a_server_without_ranges_sends_it_again(hub, save):
    hub.cuts, hub.honours_ranges = [60_000], False

    assert save(sha256(ONE)) == ONE


def test_an_outage_in_the_middle_is_waited_out(hub, save, waits):
    hub.cuts, hub.refusals = [60_000], [(502, {})] * 5

    assert save() == ONE
    assert waits == [1, 2, 5, 10, 20, 30]


@pytest.mark.parametrize(
    ("expected", "tells_versions", "then", "transfers"),
    [
        (None, True, ONE, ["bytes=1000-"]),
        (sha256(ONE), False, ONE, ["bytes=1000-"]),
        (None, False, OTHER, [None]),
        (None, True, OTHER, ["bytes=1000-", None]),
        (None, True, b"short", ["bytes=1000-", None]),
        (sha256(OTHER), False, OTHER, ["bytes=1000-", None]),
    ],
    ids=["by version", "by hash", "by nothing", "new version", "now shorter", "new hash"],
)
def test_a_later_run_resumes_only_the_same_file(hub, save, expected, tells_versions, then, transfers):
    hub.cuts, hub.tells_versions = [1000, 0, 0, 0], tells_versions
    with pytest.raises(JobError, match="cut short"):
        save(expected)
    hub.requests.clear()
    hub.commit({"file": then})

    assert (save(expected), hub.transfers()) == (then, transfers)


@pytest.mark.parametrize(
    ("answer", "expected", "kind"),
    [
        ((404, {}), None, NotFound),
        ((410, {}), None, NotFound),
        ((403, {}), None, Refused),
        ((429, {"Retry-After": "86400"}), None, Refused),
        (None, sha256(OTHER), WrongHash),
    ],
)
def test_a_definite_answer_takes_one_request_and_leaves_nothing(hub, save, waits, tmp_path, answer, expected, kind):
    hub.refusals = [answer] if answer else []

    with pytest.raises(kind):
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
def test_the_server_says_how_long_to_wait(hub, save, waits, monkeypatch, headers, wait):
    monkeypatch.setattr(downloads.time, "time", lambda: 100)
    hub.refusals = [(429, headers)]

    assert (save(), waits) == (ONE, [wait])


def test_a_page_is_asked_for_again_if_it_is_cut_short(hub, waits):
    hub.cuts = [10]

    page = Download(f"{hub.store}/plain/file".replace("://", "://me:secret@")).page()

    assert (page.url, page.content) == (f"{hub.store}/plain/file", ONE)


def test_the_controller_resumes_and_tells_a_missing_file_from_a_refusal(hub, tmp_path):
    hub.cuts = [60_000]
    assert controller.download(f"{hub.store}/plain/file", tmp_path / "file", None, {}) == sha256(ONE)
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
    """Gives its URL, the paths that were asked of it, and its certificate, which no system trusts."""
    key, certificate, asked = folder / "key.pem", folder / "certificate.pem", []
    options = "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:prime256v1 -nodes -subj /CN=test -addext"
    command = ["openssl", *options.split(), "subjectAltName=IP:127.0.0.1", "-keyout", key, "-out", certificate]
    subprocess.run(command, check=True, capture_output=True)

    class Handler(http.server.BaseHTTPRequestHandler):
        def handle(self):
            with suppress(OSError):
                super().handle()

        def do_GET(self):
            asked.append(self.path)
            self.send_response_only(200)
            self.end_headers()
            self.wfile.write(b"content")

    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(certificate, key)
    with http.server.HTTPServer(("127.0.0.1", 0), Handler) as server:
        server.socket = context.wrap_socket(server.socket, server_side=True)
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        try:
            yield f"https://127.0.0.1:{server.server_port}/file", asked, certificate.read_text()
        finally:
            server.shutdown()


@pytest.mark.parametrize("microsoft_has_it", [True, False])
def test_windows_is_asked_for_a_missing_root_and_python_still_verifies(tmp_path, monkeypatch, waits, microsoft_has_it):
    """A file stands in for Windows' store of certificates."""
    store, shown = tmp_path / "store.pem", []
    monkeypatch.setenv("SSL_CERT_FILE", str(store))

    def fetch_root(chain):
        shown.extend(map(ssl.DER_cert_to_PEM_cert, chain))
        if microsoft_has_it:
            store.write_text(shown[-1])

    monkeypatch.setattr(certificates, "_fetch_root", fetch_root)
    with https_server(tmp_path) as (url, asked, certificate):
        if microsoft_has_it:
            assert Download(url, "token").page().content == b"content"
        else:
            with pytest.raises(JobError, match="certificate verify failed"):
                Download(url, "token").page()

    assert (shown, asked, waits) == ([certificate], ["/file"] * microsoft_has_it, [])
