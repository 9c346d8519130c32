# An RX 6800 that serves one model. Deploy, run `labrig bench`, and deploy again; see docs/guides/serving-a-model.md.
stack: [llama.cpp]

# Put your fork here. Its branch is locked as a commit, which `labrig lock --upgrade llama.cpp` moves.
llama_cpp_source: https://git.example.org/lab/llama.cpp.git
llama_cpp_ref: main

llama_cpp_models:
  - {repo: ggml-org/gpt-oss-20b-GGUF, file: gpt-oss-20b-mxfp4.gguf, name: gpt-oss-20b}

llama_server_service: true
llama_server_context: 16384

# To serve the network, take the comment off this address. Without a key in the environment, it is refused.
# llama_server_host: 0.0.0.0
llama_server_api_key: "{{ lookup('env', 'LLAMA_API_KEY') }}"
