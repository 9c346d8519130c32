"""`labrig catalogue check`, against indexes, servers and repositories on loopback."""

import gzip
import hashlib
import http.server
import json
import subprocess
import threading

import pytest

from labrig.catalogue import Catalogue
from labrig.component.loader import load_tasks
from labrig.upstream import web
from labrig.upstream.answers import Finding
from labrig.upstream.git import Commit, Tag
from labrig.upstream.indexes import Hashed, Newest, Wheels
from labrig.upstream.repositories import Key
from labrig.upstream.rows import questions_of
from labrig.upstream.uv import ManagedPython, Resolves
from labrig.upstream.web import File
from tests.hosts.helpers import commit_all
from tests.hosts.nspawn import free_port
from tests.locking.index import serving
from tests.locking.torch_family import ABOUT, publish
from tests.sites import REPOSITORY


class ScriptedHandler(http.server.BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.seen.append(self.headers)
        status, content_type, body = self.server.answer(self.path)
        self.send_response(status)
        self.send_header("Content-Type", content_type)
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_):
        pass


@pytest.fixture
def server(monkeypatch):
    """Start an HTTP server. A test sets its `answer`, which maps a path to a status, a content type and a body."""
    monkeypatch.setattr(web, "_PAUSE_SECONDS", 0)
    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), ScriptedHandler) as server:
        server.seen, server.url = [], f"http://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, args=(0.05,), daemon=True).start()
        yield server
        server.shutdown()


@pytest.fixture
def index(tmp_path):
    with serving(tmp_path / "index") as index:
        yield index


@pytest.fixture
def key(tmp_path):
    """Return a real public key and its fingerprint."""
    gpg = ["gpg", "--homedir", tmp_path, "--batch", "--quiet"]
    subprocess.run([*gpg, "--passphrase", "", "--quick-generate-key", "test", "ed25519"], check=True)
    subprocess.run(["gpgconf", "--homedir", tmp_path, "--kill", "gpg-agent"], check=True)
    listing = subprocess.check_output([*gpg, "--with-colons", "--list-keys"], text=True)
    return subprocess.check_output([*gpg, "--armor", "--export"]), listing.partition("fpr:")[2].strip(":")[:40]


def status(question, default_index=None):
    try:
        question.ask(default_index)
    except Finding as finding:
        return finding.status.value
    return "ok"


def check(folder, tables, *arguments, expect):
    """Run `labrig catalogue check` on the site's own rows only, because the shipped rows point at the vendors."""
    folder.write(
        "catalogue/own.yml", json.dumps({name: [row | ABOUT for row in rows] for name, rows in tables.items()})
    )
    return folder.run("labrig", "catalogue", "check", "--own", *arguments, expect=expect)


def findings(done):
    answers = json.loads(done.stdout)["answers"]
    return [
        (answer["status"], f"{answer['question']}: {answer['detail']}")
        for answer in answers
        if answer["status"] != "ok"
    ]


def test_every_url_and_hash_in_the_shipped_catalogue_is_checked():
    catalogue, tasks = Catalogue.load(REPOSITORY), load_tasks(REPOSITORY)
    rows = [questions_of(table, row, catalogue, tasks) for table, rows in catalogue.tables.items() for row in rows]
    unchecked = [(row.table, address) for row in rows for address in row.unchecked]

    assert not unchecked, "add a question in labrig/upstream/tables.py"


@pytest.mark.parametrize("added", ["https://example.org/more.zip", "a" * 40, "b" * 64])
@pytest.mark.parametrize("table", ["ollama", "families"])
def test_a_new_url_or_hash_in_a_table_is_reported_as_unchecked(table, added):
    row = {**Catalogue.load(REPOSITORY).rows(table)[0], "more": {"linux": [added]}}

    assert questions_of(table, row, Catalogue({table: [row]}), load_tasks(REPOSITORY)).unchecked == [added]


@pytest.mark.parametrize(
    ("answer", "expected"),
    [
        ((206, "application/octet-stream", b"M"), "ok"),
        ((404, "text/html", b""), "missing"),
        ((403, "application/xml", b"<Error><Code>AccessDenied</Code></Error>"), "missing"),
        ((403, "text/html", b"blocked"), "could-not-ask"),
        ((401, "text/html", b""), "could-not-ask"),
        ((429, "text/html", b""), "could-not-ask"),
        ((503, "text/html", b""), "could-not-ask"),
        ((200, "text/html", b"<p>Log in to this network"), "could-not-ask"),
    ],
)
def test_a_missing_file_is_distinguished_from_an_unavailable_server(server, answer, expected):
    server.answer = lambda _: answer

    assert status(File(f"{server.url}/setup.exe", "https://example.org/")) == expected
    assert (server.seen[0]["Range"], server.seen[0]["Referer"]) == ("bytes=0-0", "https://example.org/")


def test_a_transient_failure_is_retried(server):
    answers = iter([(502, "text/html", b""), (200, "application/zip", b"P")])
    server.answer = lambda _: next(answers)

    assert status(File(f"{server.url}/a.zip")) == "ok"


@pytest.mark.parametrize("form", ["json", "html"])
def test_an_index_listing_is_checked_for_platforms_pythons_hashes_and_yanks(server, form):
    files = {
        "gear-1.0.tar.gz": {},
        "gear-1.0-cp311-abi3-manylinux_2_28_x86_64.whl": {"requires-python": "<3.14"},
        "gear-1.0-cp312-cp312-win_amd64.whl": {},
        "gear-1.5-py3-none-any.whl": {},
        "gear-2.0-py3-none-any.whl": {"yanked": "broken"},
    }
    listed = [{"filename": name, "hashes": {"sha256": "a" * 64}, **extra} for name, extra in files.items()]
    attributes = {
        name: " ".join(f'data-{key}="{value}"' for key, value in extra.items()) for name, extra in files.items()
    }
    links = "".join(f'<a href="../{name}#sha256={"a" * 64}" {extra}>x</a>' for name, extra in attributes.items())
    pages = {
        "json": ("application/vnd.pypi.simple.v1+json", json.dumps({"files": listed})),
        "html": ("text/html", links),
    }
    server.answer = lambda _: (200, pages[form][0], pages[form][1].encode())
    expected = {
        Wheels("gear==1.0", system="linux", pythons=("3.11", "3.13")): "ok",
        Wheels("gear==1.0", system="linux", pythons=("3.10",)): "missing",
        Wheels("gear==1.0", system="linux", pythons=("3.14",)): "missing",
        Wheels("gear==1.0", system="windows", pythons=("3.12",)): "ok",
        Wheels("gear==1.0", system="windows", pythons=("3.12", "3.13")): "missing",
        Wheels("gear==1.0", build="cu126", system="linux", pythons=("3.12",)): "missing",
        Wheels("gear==2.0", system="linux", pythons=("3.12",)): "missing",
        Hashed("gear==1.0", sha256="a" * 64): "ok",
        Hashed("gear==1.0", sha256="b" * 64): "different",
        Hashed("gear==1.0", sha256="a" * 64, platform="win_amd64"): "ok",
        Hashed("gear==1.5", sha256="a" * 64): "missing",
        Newest("gear", version="1.0"): "note",
        Newest("gear", version="1.5"): "ok",
    }
    url = f"{server.url}/{form}".replace("//", "//user:secret@")

    assert {question: status(question, url) for question in expected} == expected
    assert [headers["Authorization"] for headers in server.seen] == ["Basic dXNlcjpzZWNyZXQ="]


def test_packages_are_resolved_with_their_dependencies(index, server):
    publish(index, "app 1.0 gear", "gear 3.8.1", "broken 1.0 absent")
    server.answer = lambda _: (401, "text/html", b"")

    def resolves(package, series, url=index.url):
        return status(Resolves((package,), "linux", "3.12", (("ge*", series),)), url)

    assert [resolves("app", "3.8"), resolves("app", "3.7"), resolves("broken", "3.8")] == ["ok", "different", "missing"]
    assert resolves("app", "3.8", server.url) == "could-not-ask"


def test_a_python_is_looked_for_where_uv_would_download_it(server, monkeypatch):
    monkeypatch.setenv("UV_PYTHON_INSTALL_MIRROR", server.url)
    monkeypatch.setenv("https_proxy", f"http://127.0.0.1:{free_port()}")  # nothing may leave loopback
    monkeypatch.setattr("urllib.request._opener", None)
    server.answer = lambda path: (200 if "windows" in path else 404, "application/gzip", b"x")

    cases = [("3.13", "windows"), ("3.13", "linux"), ("3.99", "windows")]
    assert [status(ManagedPython(*case)) for case in cases] == ["ok", "missing", "missing"]


def test_git_commits_and_tags_are_checked(tmp_path):
    (project := tmp_path / "project").mkdir()
    commits = []
    for text in "ab":
        (project / "file").write_text(text)
        commits.append(commit_all(project))
    subprocess.run(["git", "-C", project, "tag", "v1"], check=True)
    url = project.as_uri()

    assert [status(Commit(url, commit)) for commit in (commits[0], "1" * 40)] == ["ok", "missing"]
    assert [status(Tag(url, tag)) for tag in ("v1", "v2")] == ["ok", "missing"]
    assert status(Commit(f"http://127.0.0.1:{free_port()}/project", commits[0])) == "could-not-ask"


def test_a_signing_keys_fingerprint_is_checked(server, key):
    server.answer = lambda path: (200, "text/plain", key[0] if path == "/key" else b"Log in")

    cases = [("key", key[1].lower()), ("key", "A" * 40), ("portal", key[1])]
    assert [status(Key(f"{server.url}/{path}", fingerprint)) for path, fingerprint in cases] == [
        "ok",
        "different",
        "could-not-ask",
    ]


def test_a_key_files_hash_leaves_out_its_version_line(server, key):
    server.answer = lambda _: (200, "text/plain", key[0].replace(b"\n", b"\nVersion: GnuPG v2\n", 1))

    hashes = [hashlib.sha256(key[0]).hexdigest(), "0" * 64]
    assert [status(Key(server.url, key[1], digest)) for digest in hashes] == ["ok", "different"]


def test_a_sites_torch_is_checked_for_each_system_and_python(folder, index):
    publish(index, "torch 2.20.0+cu140", "torchvision 0.35.1+cu130")
    index.publish("torchvision", "0.35.1+cu140", tag="cp312-cp312-manylinux_2_28_x86_64")
    release = {"version": "2.20.0", "torchvision": "0.35.0", "torchaudio": "2.11.1", "python": ">=3.12,<3.14"}
    tables = {"torch": [release | {"variants": ["cu140"]}], "windows_torch_variants": [{"name": "cu140"}]}
    tables["torch_variants"] = [{"name": "cu140", "vendor": "nvidia", "index": index.url}]

    found = findings(check(folder, tables, "--json", expect=1))

    assert [result for result, _ in found] == ["missing", "note", "missing", "note"]
    assert found[0][1].endswith("for Linux: there is no wheel for Python 3.13")
    assert found[2][1].endswith("for Windows: there is no wheel for Python 3.12, 3.13")
    assert sorted(index.requests) == ["/torch/", "/torchaudio/", "/torchvision/"]


def test_a_vendors_repositories_are_checked_for_each_driver_branch(folder, server, key):
    packages = b"Package: other\nVersion: 595.1\n\nPackage: driver\nArchitecture: amd64\nVersion: 1:580.95.05-1\n"
    primary = b'<package><name>driver</name><arch>x86_64</arch><version epoch="3" ver="595.10" rel="1"/></package>'
    files = {
        "/key": key[0],
        "/debian13/Packages.gz": gzip.compress(packages),
        "/rhel9/repodata/repomd.xml": b'<data type="primary">\n<location href="repodata/0-primary.xml.gz"/></data>',
        "/rhel9/repodata/0-primary.xml.gz": gzip.compress(primary),
    }
    server.answer = lambda path: (200 if path in files else 404, "application/octet-stream", files.get(path, b""))
    shared = {"systems": ["debian-13", "rhel-9"]}
    repository = {"name": "lab", "url": server.url, "paths": ["{compact}"], "key": "key", "fingerprint": key[1]}
    driver = {"repository": "lab", "branches": ["580", "595"], "packages": {"open": ["driver"]}}

    found = findings(
        check(folder, {"repositories": [repository | shared], "nvidia_drivers": [driver | shared]}, "--json", expect=1)
    )

    assert [text.replace(server.url, "").partition(": ")[0] for _, text in found] == [
        "driver 580 in /rhel9/repodata/repomd.xml",
        "driver 595 in /debian13/Packages",
    ]


def test_the_exit_code_and_the_output_reflect_the_selected_tables(folder, index):
    wheel, closed = index.publish("uv", "9.9", tag="py3-none-win_amd64"), f"http://lab:secret@127.0.0.1:{free_port()}"
    folder.settings(python_index_url=index.url)
    tables = {
        "windows_uv": [{"version": "9.9", "oldest_usable": "9", "platform": "win_amd64", "sha256": "a" * 64}],
        "here": [{"version": "9.9", "url": f"{index.url}/uv/{wheel.name.replace('9.9', '{version}')}"}],
        "gone": [{"url": f"{index.url}/gone.zip"}],
        "down": [{"url": f"{closed}/a.zip"}],
        "plain": [{"name": "no address"}],
    }

    output = check(folder, tables, expect=1).stdout
    for line in ("here: 1 ok", "gone: 1 missing", "down: 1 could not ask", "no hash to compare", "to check: plain."):
        assert line in output
    assert "secret" not in output
    check(folder, tables, "here", "down", expect=3)
    document = json.loads(check(folder, tables, "--default-index", "--json", expect=0).stdout)
    assert ({answer["table"] for answer in document["answers"]}, document["skipped"]) == ({"windows_uv"}, 3)
    assert "windows_uv" in check(folder, tables, "windows_vu", expect=2).stderr


def test_a_row_that_cannot_be_read_is_bad_input(folder):
    tables = {"windows_triton": [{"torch": "==2.20.*", "version": "not a version", "amd": False, "python": ">=3"}]}

    assert "windows_triton, row 1" in check(folder, tables, expect=2).stderr


def test_checks_run_concurrently(folder, server):
    barrier = threading.Barrier(4, timeout=20)

    def answer(_):
        barrier.wait()
        return 200, "application/zip", b"P"

    server.answer = answer

    assert not findings(
        check(folder, {"own": [{"url": f"{server.url}/{name}.zip"} for name in "abcd"]}, "--json", expect=0)
    )
