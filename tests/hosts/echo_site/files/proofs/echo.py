import json
import os
import time
from urllib.error import HTTPError
from urllib.request import Request, urlopen

from proofs.harness import check, expect, options


def request_when_listening():
    while True:
        try:
            return json.load(
                urlopen(Request(f"http://127.0.0.1:{options()['port']}", headers={"Key": os.environ["ECHO_KEY"]}))
            )
        except HTTPError:
            raise
        except OSError:
            time.sleep(0.2)


with check("answer"):
    expect(request_when_listening()["word"] != "wrong", "the answer is wrong")
