"""The real llama-server as a service, with a real model."""

import json
import urllib.error
import urllib.request
from contextlib import suppress
from pathlib import Path

import pytest

from tests.hosts import real_model
from tests.hosts.helpers import prove, read_until
from tests.hosts.nspawn import free_port, wait_until

pytestmark = pytest.mark.xdist_group("stack")

KEY = "sk-$ecret'%h\\n"
DIRECT = urllib.request.build_opener(urllib.request.ProxyHandler({}))


@pytest.fixture
def host(host_with_llama_cpp):
    return host_with_llama_cpp


def capital_of_france(port, key=KEY):
    question = {"messages": [{"role": "user", "content": "What is the capital of France?"}]}
    body = json.dumps(question | {"temperature": 0, "max_tokens": 12}).encode()
    headers = {"Content-Type": "application/json", "Authorization": f"Bearer {key}"}
    with DIRECT.open(urllib.request.Request(f"http://127.0.0.1:{port}/v1/chat/completions", body, headers)) as answer:
        return json.load(answer)["choices"][0]["message"]["content"]


def answers(port):
    with suppress(OSError):
        return "Paris" in capital_of_france(port)
    return False


def server_process(host):
    """Return llama-server's account, process id, start time and command line."""
    return host.run("ps -C llama-server -ww -o user:32=,pid=,lstart=,args=")


def test_a_real_model_is_served_and_benchmarked(host, site):
    assert "anything to measure" in site.run("labrig", "bench", expect=2).stderr
    port = free_port()
    settings = {"stack": ["llama.cpp"], "llama_cpp_models": [str(real_model.converted_on(host))]}
    server = {"service": True, "port": port, "api_key": KEY, "threads": 1, "context": 512, "load_mode": "none"}
    settings |= {f"llama_server_{name}": value for name, value in server.items()}
    site.settings(**settings)
    assert site.json("bench", expect=3)["ws"]["status"] == "deferred"

    output = site.deploy()

    assert "Paris" in capital_of_france(port)
    with pytest.raises(urllib.error.HTTPError, match="401"):
        capital_of_france(port, "another")
    first = server_process(host)
    assert first.startswith("labrig-llama-server ")
    assert "--flash-attn on --load-mode none --threads 1 --ctx-size 512" in first
    assert host.run(f"grep -i ':{port:04X} .* 0A ' /proc/net/tcp").split()[1].startswith("0100007F:")

    # While the service is stopped, no user can take its public or private port and so get a client's key.
    host.run("systemctl stop labrig-llama-server")
    for reserved_port in (port, first.partition("--port ")[2].split()[0]):
        listen = f"python3 -c 'import socket; socket.create_server((\"127.0.0.1\", {reserved_port}), reuse_port=True)'"
        assert "Error: [Errno" in host.attempt(listen, "student").stderr
    site.deploy()
    first = server_process(host)

    # A deploy with nothing to do runs a single command, and restarts nothing.
    before = host.sessions_of("admin")
    site.deploy()
    assert host.sessions_of("admin") == before + 1
    assert server_process(host) == first

    host.attempt("systemctl reboot")
    wait_until(lambda: host.attempt("ps -C llama-server -o pid=,lstart=").stdout.strip() not in first, "the reboot")
    wait_until(lambda: answers(port), "the service")
    assert server_process(host) != first

    with site.start("labrig", "bench", "--json") as run:
        read_until(run, "measuring")
        assert not answers(port)
        assert "another run has locked the host" in site.run("labrig", "bench", expect=3).stdout
        measured = json.loads(run.communicate()[0])["hosts"]["ws"]
    assert (run.returncode, measured["status"]) == (0, "ok")
    wait_until(lambda: answers(port), "the service")
    measurements = measured["bench"]["measurements"]
    assert [(measurement["settings"]["flash_attention"], measurement["passed"]) for measurement in measurements] == [
        ("on", True),
        ("off", True),
    ]
    fastest = min(
        measurements,
        key=lambda measurement: (
            512 / measurement["rates"]["prompt"]["mean"] + 128 / measurement["rates"]["generation"]["mean"]
        ),
    )
    assert fastest["chosen"]
    site.run("labrig", "report")
    assert "Measured: smollm2" in (site.root / ".labrig/report.html").read_text()

    site.settings(**settings | {"llama_server_context": 256})
    output += site.deploy()
    flash = fastest["settings"]["flash_attention"]
    assert f"--flash-attn {flash} --load-mode none --threads 1 --ctx-size 256" in server_process(host)
    assert site.json("report")["ws"]["bench"] == measured["bench"]

    checks = site.json("verify")["ws"]["checks"]
    assert {"model", "completion", "key"} <= {check["name"] for check in checks if check["passed"]}
    output += json.dumps(checks) + server_process(host) + host.run("journalctl; cat /opt/labrig/logs/*")
    output += "".join(path.read_text() for path in site.root.glob(".labrig/**/*.*"))
    assert "ecret" not in output.replace("secret", "").replace("Secret", "")
    assert not host.attempt("grep -rlsF 'sk-$ecret' /etc /opt/labrig/s*", "student").stdout

    # The kernel's own setting is shared with the machine that runs the tests, so a file is mounted over the setting.
    host.run("echo 0 >/run/zero && mount --bind /run/zero /proc/sys/net/ipv4/ip_unprivileged_port_start")
    site.settings(**settings | {"llama_server_context": 384})
    site.deploy()
    assert "--host /run/labrig-llama-server/server.sock" in server_process(host)
    assert answers(port)

    site.settings(**settings | {"llama_server_api_key": None})
    site.deploy()
    assert answers(port)
    assert not host.run("find /etc/systemd -name 'labrig*-port*'")


@pytest.mark.slow
def test_a_build_whose_flash_attention_crashes_as_on_rdna2_is_proved_without_flash_attention(host):
    host.run(f"cp -r {host.live('llama.cpp')} /srv/radeon && cd /srv/radeon && mv bin real && mkdir bin && mv real bin")
    host.run("""sed -i 's/\\["cpu"\\], "fork"/["hip"], "fork"/' /srv/radeon/generation.json""")
    for program in ("llama-server", "llama-cli", "llama-bench", "llama-quantize", "test-backend-ops"):
        host.write(f"/srv/radeon/bin/{program}", (Path(__file__).parents[1] / "fake_rdna2.sh").read_text(), "755")

    host.write("/srv/radeon/bin/last-words", "GGML_ASSERT(max_blocks_per_sm > 0)")
    checks = prove(host, "/srv/radeon", "llama.cpp")
    assert all(check["passed"] for check in checks)
    assert any("proved without flash attention" in check["message"] for check in checks)

    host.write("/srv/radeon/bin/last-words", "GGML_ASSERT(something else)")
    assert not prove(host, "/srv/radeon", "llama.cpp")[-1]["passed"]
