"""Usage: KERNEL EXPRESSION. Starts a kernel as any Jupyter does, and prints the expression's value there."""

import sys

from jupyter_client.manager import run_kernel

with run_kernel(kernel_name=sys.argv[1], startup_timeout=200) as client:
    reply = client.execute_interactive("import os, sys", user_expressions={"value": sys.argv[2]}, timeout=200)
    print(reply["content"]["user_expressions"]["value"]["data"]["text/plain"])
