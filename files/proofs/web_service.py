"""Proves that a web application's service answers, and uses the right device if it reports one."""

import time

from proofs.harness import check, options
from proofs.web import ask, expect_device

with check("service") as result:
    host, port, path = (options()[name] for name in ("host", "port", "path"))
    while (answer := ask(host, port, path)) is None:
        time.sleep(0.2)
    for device in answer.get("devices", ())[:1]:
        expect_device(device["type"], options()["device"])
    result.message = f"it answers on port {port}"
