"""Finds the faults of GPUs in the kernel log."""

import re
from dataclasses import dataclass

from labrig.machine.activity import FAILING, WARNING, Fault, faults

RECENT_SECONDS = 24 * 3600
"""How long a warning is shown. A GPU that is failing stays so until the host is rebooted."""

_PROGRAM = "debug the program, which is the usual cause; suspect the GPU only if many programs fail this way"
_DOCTOR = "run `labrig doctor --limit HOST`"
_WATCH = "nothing if this happened once; otherwise run `labrig doctor --limit HOST`"
_XID = re.compile(r"NVRM: Xid \([^)]*\): (?P<number>[0-9]{1,4}),(?:.*?\bname=(?P<program>[^\s,<]+))?")
# The meanings are from nverror.h in NVIDIA's driver, and the severities from NVIDIA's Xid catalogue.
_XIDS = (
    ((13, 43, 69), WARNING, "a program made the GPU fault", _PROGRAM),
    ((31,), WARNING, "a program read or wrote an invalid address", _PROGRAM),
    ((8, 109), WARNING, "a program's work timed out on the GPU", _WATCH),
    ((32, 80), WARNING, "commands were corrupted on the way to the GPU", "check the GPU's slot and any riser"),
    ((63, 92, 94), WARNING, "the GPU's memory had an error, which was contained", _WATCH),
    ((48, 64, 95, 140, 171, 172), FAILING, "the GPU's memory had an uncorrectable error", faults.RESET),
    ((62, 110, 119, 120, 143), FAILING, "the GPU's firmware has stopped", faults.RESET),
    ((74, 136, 155), FAILING, "an NVLink has failed", faults.RESET),
    ((46, 156, 158), FAILING, "the GPU needs a reset", faults.RESET),
)
# 45 follows Ctrl-C or another Xid, and 154 only repeats what another Xid calls for.
_HARMLESS_XIDS = (45, 154)
_MESSAGES = (
    (
        r"GPU reset\(\d+\) failed|GPU Recovery Failed|as wedged",
        "reset-failed",
        FAILING,
        "the GPU hung, and its reset failed",
        faults.RESET,
    ),
    (
        r"[1-9]\d* (new )?uncorrectable hardware error",
        "ecc-uncorrected",
        FAILING,
        "the GPU had an uncorrectable error",
        faults.RESET,
    ),
    (
        r"GPU reset begin|ring \S+ timeout|MES\S* failed to respon|GPU HANG|Engine reset",
        "hang",
        WARNING,
        "the GPU hung",
        _WATCH,
    ),
    (r"page fault", "page-fault", WARNING, "a program read or wrote an invalid address", _PROGRAM),
    (
        r"WARN: GPU .*throttl",
        "throttled",
        WARNING,
        "the GPU was throttled",
        "check the GPU's cooling and its power supply",
    ),
    (r"RmInitAdapter failed", "not-started", FAILING, "the driver could not start the GPU", _DOCTOR),
    (r"\bCTF\b", "overheated", WARNING, "the GPU reached its critical temperature", "check the GPU's cooling"),
    (r"PCIe Bus Error", "pcie-errors", WARNING, "the PCIe link had an error", "reseat the GPU and any riser"),
    (r"IO_PAGE_FAULT|DMAR:.*fault", "iommu-fault", WARNING, "the IOMMU refused a transfer of the GPU", _WATCH),
)


@dataclass(frozen=True)
class Message:
    """The last of `count` like messages, which was logged `seconds` ago."""

    seconds: int
    count: int
    text: str

    @property
    def drivers_words(self) -> str:
        """The text before any program's name, which a user chooses."""
        return re.split(r"(?i)\bprocess |\bname=|\bin \S.* \[\d+\]", self.text)[0]

    @property
    def when(self) -> str:
        minutes = self.seconds // 60
        ago = f"{minutes} min ago" if minutes < 120 else f"{minutes // 60} h ago"
        return f"{self.count} times, last {ago}" if self.count > 1 else ago


def fault_in(message: Message) -> Fault | None:
    if xid := _XID.match(message.text):
        return _xid_fault(int(xid["number"]), xid["program"], message.when)
    if re.search("fallen off the bus|lost from bus", message.drivers_words):
        return faults.off_the_bus(f"the kernel log says so, {message.when}")
    for pattern, code, severity, meaning, remedy in _MESSAGES:
        if re.search(pattern, message.drivers_words):
            return Fault(code, severity, f"{meaning} (kernel log, {message.when})", remedy)
    return None


def _xid_fault(number: int, program: str | None, when: str) -> Fault | None:
    if number in _HARMLESS_XIDS:
        return None
    if number == 79:
        return faults.off_the_bus(f"Xid 79 in the kernel log, {when}")
    unknown = WARNING, "the driver reported an error", "look the number up in NVIDIA's Xid catalogue"
    severity, meaning, remedy = next((row[1:] for row in _XIDS if number in row[0]), unknown)
    return Fault(
        f"xid-{number}", severity, f"Xid {number}: {meaning} ({f'{program}, ' if program else ''}{when})", remedy
    )
