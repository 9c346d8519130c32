"""Sets up llama.cpp to run one of the site's models, as a service and for `labrig bench`."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial

from labrig.api import Address, Bench, Choice, Context, Deferred, Problem, Proof, Refusal, Service, Step, reboots

from . import models
from .findings import Inspection
from .flags import SERVER, Setup
from .memory import Footprint, shortage, unified_shortage
from .server_settings import conflicts
from .tuning import Tuning

_LOAD_SECONDS = 1800


def add_service_and_bench(choice: Choice, context: Context) -> Choice:
    if not (model := _model(context)):
        return choice
    inspection = Inspection(context, choice, model.facts.get("head_size"))
    findings = inspection.findings if model.is_present else None
    tuning = Tuning(inspection, findings, model) if findings else None

    bench = Bench(model.name, "tokens/s", partial(_next_bench_step, inspection, model, tuning))
    if tuning:
        bench = replace(bench, measurements=tuning.measurements(), measured=tuning.measured)
    if not context.settings["llama_server_service"]:
        return replace(choice, bench=bench)
    choice = replace(choice, bench=bench, service=_service(context, model, tuning))
    if not tuning:
        return replace(choice, afterwards=(*choice.afterwards, inspection.step()))
    return replace(choice, notes=(*choice.notes, *_notes(context, tuning)))


def _model(context: Context) -> models.Model | None:
    declared, name = models.declared(context), context.settings.pinned("llama_server_model")
    model = next((model for model in declared if name in (None, model.name)), None)
    if not model and context.settings["llama_server_service"]:
        message = f"llama-server has no model {f'named {name}' if name else 'to serve'}"
        raise Refusal("no-model", message, "add the model to llama_cpp_models")
    return model


def _service(context: Context, model: models.Model, tuning: Tuning | None) -> Service:
    """Return the service. Without `tuning` it is a placeholder, until the inspection has run and caused a new plan."""
    settings = context.settings
    # `labrig check` sees one detected group at a time, and a host can be in several.
    for name, message in conflicts(settings):
        raise Refusal("server-settings", f"{name}: {message}", f"correct {name}")
    arguments = ["--model", model.path, "--alias", model.name]
    if not tuning:
        return Service(SERVER, SERVER, tuple(arguments), Proof("llama_server"))

    program, setup, address = tuning.findings.program(SERVER), tuning.chosen, Address.of(settings, "llama_server")
    arguments += ["--host", address.host, "--port", str(address.port)]
    arguments += program.arguments(settings, setup, tuning.findings.devices(setup.backend))
    options = {"url": f"http://{address.for_local_clients}", "model": model.name, "setup": str(setup)}
    return Service(
        SERVER,
        SERVER,
        (*arguments, *settings["llama_server_args"]),
        Proof("llama_server", options, per_gpu=False, seconds=_LOAD_SECONDS),
        address,
        secrets=program.secrets(settings["llama_server_api_key"]),
        inputs=model.sha256,
        address_flags=("--host", "--port") if settings["llama_server_api_key"] else (),
    )


def _notes(context: Context, tuning: Tuning) -> Iterator[Problem]:
    settings, model, setup = context.settings, tuning.model, tuning.chosen
    wanted, flash = settings["llama_server_flash_attention"], Setup(setup.backend, flash_attention=True)
    if wanted and not setup.flash_attention and (error := tuning.proof_error(flash)):
        remedy = "set llama_server_flash_attention: " + ("off" if tuning.has_failed(flash) else "on to try it anyway")
        if setup.backend == "hip" and "vulkan" not in tuning.findings.backends:
            remedy += "; or set llama_cpp_backend: [hip, vulkan], deploy, and run `labrig bench`"
        message = f"llama-server falls back to running without flash attention, because {error}"
        yield Problem("flash-attention-fallback", message, remedy, needs_action=wanted is True)
    if model.megabytes and (vram := tuning.findings.megabytes(setup.backend)):
        footprint = Footprint.of(model.megabytes, model.facts, settings.pinned("llama_server_context"))
        if _has_unified_memory(context):
            problem = unified_shortage(model.name, footprint, context.machine.ram_mb)
        else:
            problem = shortage(model.name, footprint, vram, settings)
        if problem:
            yield problem


def _has_unified_memory(context: Context) -> bool:
    unified = {target for row in context.catalogue.rows("families") for target in row.get("unified_memory", ())}
    return bool(context.gpus) and unified.issuperset(context.targets)


def _next_bench_step(inspection: Inspection, model: models.Model, tuning: Tuning | None) -> Step:
    context = inspection.context
    if not inspection.is_live or not model.is_present:
        raise Deferred(f"{model.name if inspection.is_live else 'this llama.cpp'} needs a deploy first")
    # A benchmark stops the service, so on a host with the service the maintenance window applies too.
    disturbs = context.machine.drivers.gpu_jobs or context.installation.state_file(f"service-{SERVER}").record
    if disturbs and (reason := reboots.why_wait(context)):
        raise Deferred(f"the benchmark must wait, because {reason}")
    return tuning.step() if tuning else inspection.step()
