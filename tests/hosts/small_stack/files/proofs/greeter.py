import subprocess

from proofs.harness import check, expect, options

with check("greeting"):
    output = subprocess.check_output([f"{options()['generation']}/bin/greet"], text=True)
    expect(output.startswith("hello"), f"it said {output!r}")
