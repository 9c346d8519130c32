"""The faults that GPUs of any vendor can have, each with its remedy."""

from labrig.machine.activity import FAILING, WARNING, Fault

RESET = "reboot the host; if the fault returns, run `labrig doctor --limit HOST` and contact the GPU's vendor"


def off_the_bus(evidence: str) -> Fault:
    remedy = "power the host off and on; if the fault returns, check the GPU's power cables, its cooling and its slot"
    return Fault("off-the-bus", FAILING, f"the GPU has fallen off the bus: {evidence}", remedy)


def uncorrected_errors(count: int) -> Fault:
    return Fault("ecc-uncorrected", FAILING, f"uncorrected ECC errors since the driver started: {count}", RESET)


def corrected_errors(count: int) -> Fault:
    remedy = "nothing, because no result was wrong; contact the GPU's vendor if the count keeps rising"
    return Fault("ecc-corrected", WARNING, f"corrected ECC errors since the driver started: {count}", remedy)


def too_hot(evidence: str) -> Fault:
    message = f"the GPU is throttled because it is too hot: {evidence}"
    return Fault("throttled", WARNING, message, "clean the fans and filters, and check the airflow around the GPU")


def degraded_link(found: str, possible: str) -> Fault:
    message = f"the PCIe link runs at {found} under load, and could run at {possible}"
    return Fault(
        "pcie-degraded", WARNING, message, "reseat the GPU and any riser, and check how many lanes its slot has"
    )
