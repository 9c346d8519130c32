# A machine with a vendor's image and no network. `labrig bundle wheels` fills wheels/; see docs/guides/offline-lab.md.
offline: true
wheelhouse: wheels
driver_manage: false
python_path: /opt/vendor/venv/bin/python
torch_version: existing
stack: [torch, triton, bitsandbytes, llama.cpp]
