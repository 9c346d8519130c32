"""What is planned for Ollama on described machines."""

import pytest

from labrig.catalogue import cards
from labrig.errors import InputError
from labrig.machine.installation import Generation, Installation
from labrig.site.site import Site

UPSTREAM = "https://github.com/ollama/ollama/releases/download/v0.40.19"
WITHOUT_VULKAN = {"OLLAMA_VULKAN": "0"}
VULKAN = {"OLLAMA_VULKAN": "1", "OLLAMA_LLM_LIBRARY": "vulkan"}
LINUX, LINUX_ROCM = "ollama-linux-amd64.tar.zst", "ollama-linux-amd64-rocm.tar.zst"
WINDOWS, WINDOWS_ROCM = "ollama-windows-amd64.zip", "ollama-windows-amd64-rocm.zip"


def card(target):
    return next(pci for pci, (card_target, _) in cards().items() if card_target == target)


def download(host):
    return next(step["why"] for step in host["steps"] if step["name"] == "Download ollama")


@pytest.mark.parametrize(
    ("os", "targets", "backend", "env", "files"),
    [
        ("ubuntu-24.04", [], "cpu", WITHOUT_VULKAN | {"OLLAMA_LLM_LIBRARY": "cpu"}, [LINUX]),
        ("ubuntu-24.04", ["sm_89"], "cuda", WITHOUT_VULKAN, [LINUX]),
        ("ubuntu-24.04", ["gfx1030"], "rocm", WITHOUT_VULKAN, [LINUX, LINUX_ROCM]),
        (
            "ubuntu-24.04",
            ["gfx1031"],
            "rocm",
            WITHOUT_VULKAN | {"HSA_OVERRIDE_GFX_VERSION": "10.3.0"},
            [LINUX, LINUX_ROCM],
        ),
        ("ubuntu-24.04", ["gfx1151"], "rocm", WITHOUT_VULKAN | {"OLLAMA_IGPU_ENABLE": "1"}, [LINUX, LINUX_ROCM]),
        ("ubuntu-24.04", ["gfx1103"], "vulkan", VULKAN | {"OLLAMA_IGPU_ENABLE": "1"}, [LINUX]),
        ("ubuntu-24.04", ["gfx1102"], "rocm", WITHOUT_VULKAN, [LINUX, LINUX_ROCM]),
        ("ubuntu-24.04", ["gfx1031", "gfx1100"], "vulkan", VULKAN, [LINUX]),
        ("windows-11", ["sm_120"], "cuda", WITHOUT_VULKAN, [WINDOWS]),
        ("windows-11", ["gfx1100"], "rocm", WITHOUT_VULKAN, [WINDOWS, WINDOWS_ROCM]),
        ("windows-11", ["gfx1031"], "vulkan", VULKAN, [WINDOWS]),
    ],
)
def test_each_card_gets_its_backend_and_archives(plan, os, targets, backend, env, files):
    host = plan(*map(card, targets), os=os, stack=["ollama"])

    ollama = host["components"]["ollama"]
    assert (ollama["how"], ollama["version"], ollama["variant"], ollama["env"]) == ("download", "0.40.19", backend, env)
    assert download(host) == " and ".join(f"{UPSTREAM}/{file}" for file in files)
    assert not host["env"].keys() & env.keys()


def test_a_radeon_780m_gets_rocm_only_if_rocm_is_requested_or_already_live(plan, monkeypatch):
    requested = plan(card("gfx1103"), stack=["ollama"], ollama_backend="rocm")["components"]["ollama"]
    assert (requested["variant"], requested["env"]["HSA_OVERRIDE_GFX_VERSION"]) == ("rocm", "11.0.0")

    live = Generation("ollama-1", {"parts": {"ollama": {"version": "0.40.19", "variant": "rocm"}}}, {})
    monkeypatch.setattr(Installation, "generations_of", lambda *_: {"ollama": live})
    kept = plan(card("gfx1103"), stack=["ollama"])["components"]["ollama"]
    assert (kept["variant"], kept["env"]) == ("rocm", requested["env"])


def test_ollama_is_installed_only_when_requested(plan):
    assert "ollama" not in plan()["components"]


@pytest.mark.parametrize(
    ("target", "driver", "needed"), [("sm_86", "535.183.01", "550"), ("sm_61", "550.163.01", "570")]
)
def test_a_driver_that_is_too_old_refuses_the_host(plan, target, driver, needed):
    host = plan(card(target), driver=driver, stack=["ollama"])

    assert host["status"] == "refused"
    assert f"need driver {needed} or newer" in host["problems"][0]["message"]
    assert plan(card(target), driver=driver, stack=["ollama"], ollama_backend="vulkan")["status"] == "changes"


def test_a_backend_without_a_matching_card_is_refused(plan):
    assert plan(card("sm_89"), stack=["ollama"], ollama_backend="rocm")["problems"][0]["code"] == "wrong-backend"


@pytest.mark.parametrize(("typed", "value"), [("on", "1"), (False, "0"), ("auto", None)])
def test_the_flash_attention_setting_becomes_an_environment_variable(plan, typed, value):
    env = plan(stack=["ollama"], ollama_flash_attention=typed)["components"]["ollama"]["env"]

    assert env.get("OLLAMA_FLASH_ATTENTION") == value


def test_the_lock_or_a_setting_gives_the_version(plan, folder):
    pin = {"name": "ollama", "asked": {"system": "linux", "targets": ["cpu"]}, "chosen": {"version": "0.33.2"}}
    folder.write("labrig.lock", {"format": 1, "pins": [pin]})

    assert "/v0.33.2/" in download(plan(stack=["ollama"]))
    assert "/v0.34.0/" in download(plan(stack=["ollama"], ollama_version="v0.34.0"))


def test_a_folder_or_mirror_uses_upstreams_file_names(plan, folder):
    radeon = card("gfx1100")
    mirrored = plan(radeon, stack=["ollama"], ollama_source="https://me:secret@mirror.example/ollama/")
    assert download(mirrored) == f"https://mirror.example/ollama/{LINUX} and https://mirror.example/ollama/{LINUX_ROCM}"

    folder.write(f"archives/{LINUX}", "base")
    assert (
        f"archives lacks {LINUX_ROCM}"
        in plan(radeon, stack=["ollama"], ollama_source="archives")["problems"][0]["message"]
    )
    folder.write(f"archives/{LINUX_ROCM}", "more")
    assert (
        download(plan(radeon, stack=["ollama"], ollama_source="archives"))
        == f"archives/{LINUX} and archives/{LINUX_ROCM}"
    )


@pytest.mark.parametrize(
    ("address", "reached_at", "is_open"),
    [("127.0.0.1", "127.0.0.1:11434", False), ("0.0.0.0", "127.0.0.1:11434", True), ("::", "[::1]:11434", True)],
)
def test_the_plan_says_when_the_service_is_open_to_others(plan, address, reached_at, is_open):
    host = plan(stack=["ollama"], ollama_service=True, ollama_host=address)

    assert host["components"]["ollama"]["env"]["OLLAMA_HOST"] == reached_at
    assert ("ollama-open" in [problem["code"] for problem in host["problems"]]) == is_open


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"ollama_env": {"OLLAMA_HOST": "0.0.0.0"}}, "set ollama_host and ollama_port"),
        ({"ollama_host": "0.0.0.0:11434"}, "with no port"),
    ],
)
def test_the_address_must_be_set_with_ollama_host_and_ollama_port(folder, settings, message):
    folder.settings(**settings)

    with pytest.raises(InputError, match=message):
        Site(folder.root).check(["localhost"])
