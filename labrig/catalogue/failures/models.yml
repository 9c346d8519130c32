# Model files and their downloads.
# docs/reference/doctor.md explains the keys. A cause that is only named has its wording in another row.
failures:
  - signs: [HeaderTooLarge, header too large, MetadataIncompleteBuffer, "incomplete metadata, file not fully covered",
            Error while deserializing header, The safetensors file is corrupt, PytorchStreamReader failed,
            failed finding central directory, "invalid load key,", "EOFError: Ran out of input",
            "unexpected EOF, expected * more bytes", pickle data was truncated, "BadZipFile:",
            Unable to load weights from, "Consistency check failed: file should be of size",
            "digest mismatch, file must be downloaded again", INVALID_PROTOBUF,
            "buffer length * must be a multiple of element size", storage has wrong size, storage has wrong byte size,
            is a zip archive (did you mean to use torch.jit.load, Invalid magic number; corrupt file,
            unexpected EOF. The file might be corrupted, could not find MARK, tarfile.ReadError,
            "Error: invalid digest format", cloned a repository without having git-lfs installed, HeaderTooSmall,
            could not parse ModelProto, model_proto->ParseFromArray, "struct.error: unpack requires a buffer of"]
    causes:
      - code: corrupt-model
        cause: the file is incomplete or damaged, or is a Git LFS pointer or a web page saved under the model's name
        remedy: compare the file's size and checksum with the publisher's, then delete the file and download it again; a
          checksum that keeps changing points to bad RAM or a bad disk
      - code: wrong-model-format
        unless: [llama-cpp, own-step]
        cause: the file is intact, but a faulty converter wrote it, or its format does not match its name or loader,
          such as safetensors renamed to .ckpt
        remedy: give the file its original extension and use the loader for that format, or download the publisher's own
          file in place of a converted or merged copy
      - {code: torch-version, unless: [llama-cpp, own-step]}
    source: ollama/ollama#8105, and the messages of safetensors, PyTorch and ComfyUI, Comfy-Org/ComfyUI#5729
    <<: &january {date: 2027-01-04, evidence: documented}

  - signs: [Cannot access gated repo, You are trying to access a gated repo, is restricted. You must, 401 Client Error,
            "403 Client Error*huggingface", Invalid user token, Invalid credentials in Authorization header,
            "pull model manifest: 401", "GatedRepoError:"]
    causes:
      - code: gated-model
        cause: the model is gated or private, and the request has no token with access to the model
        remedy: accept the terms on the model's Hugging Face page, and log in with `hf auth login` or set HF_TOKEN; for
          a deploy, set huggingface_token
      - wrong-model-path
    source: huggingface_hub's messages
    <<: *january

  - signs: [is not a local folder and is not a valid model identifier, Repo id must be in the form,
            Repo id must use alphanumeric, does not appear to have a file named,
            "Error no file named * found in directory", Can't load tokenizer for,
            Invalid repository ID or local directory specified, Cannot find any model weights with,
            failed to open GGUF file, "EntryNotFoundError: 404", Incorrect path_or_model_id, "RepositoryNotFoundError:",
            "HFValidationError:", "RevisionNotFoundError:", Model path does not exist, Can't load the configuration of,
            "file '*' not found in repository"]
    causes:
      - code: wrong-model-path
        cause: the model's name or path is wrong, or its folder lacks a file; a path that does not exist is taken for a
          name on Hugging Face
        remedy: check the spelling, the folder's files and, in a container, the mount; a private model also needs a
          token
      - gated-model
      - hub-unreachable
    source: the messages of huggingface_hub, transformers, vLLM and llama.cpp
    <<: *january

  - signs: [outgoing traffic has been disabled, 429 Client Error, "We couldn't connect to '*' to load th",
            error downloading or loading vocab file, "LocalEntryNotFoundError:", "OfflineModeIsEnabled:",
            An error happened while trying to locate the file]
    causes:
      - code: hub-unreachable
        cause: the model is not in the cache and cannot be downloaded, because Hugging Face is unreachable or is
          limiting the rate of requests, or offline mode is on
        remedy: check the network, the proxy, HF_ENDPOINT and HF_HUB_OFFLINE; list the model in huggingface_models to
          put it in every host's cache
    source: huggingface_hub's messages
    <<: *january

  - signs: [contains custom code which must be executed, requires you to execute the configuration file,
            Please pass the argument `trust_remote_code=True`]
    causes:
      - code: remote-code
        cause: the model needs Python code from its own repository
        remedy: read that code, then pass trust_remote_code=True or --trust-remote-code
    source: transformers' dynamic_module_utils.py
    <<: *january

  - signs: ["Error: max retries exceeded", IncompleteRead, ChunkedEncodingError, "ReadTimeoutError:", Read timed out,
            TLS handshake timeout, "net/http: timeout", "connection reset by peer*registry",
            Remote end closed connection without response, CAS service error, RPC failed; curl,
            UNEXPECTED_EOF_WHILE_READING, "Error: unexpected EOF", Unexpected EOF in archive,
            "gzip: stdin: unexpected end of file", unexpected eof while reading, was not closed cleanly,
            urlopen error retrieval incomplete, ContentTooShortError, Compressed file ended before the end-of-stream,
            "read tcp*:443*connection reset by peer", "read tcp*:443*forcibly closed", "pull model manifest*: EOF",
            "[WinError 10054]", "fatal: early EOF"]
    echo: true
    causes:
      - code: download-interrupted
        cause: a download was cut off by an unsteady network, a proxy, a firewall or DNS
        remedy: run the download again, since most downloads resume; check the proxy and DNS, or use a mirror
      - {code: proxy-not-set, unless: own-step}
    source: ollama/ollama#1770, ollama/ollama#8167
    <<: *january

  - signs: ["HTTP Error 404: Not Found", 404 Client Error, "The requested URL returned error: 404",
            "ERROR 404: Not Found", HTTP error 404 while getting]
    general: true
    echo: true
    causes:
      - code: url-gone
        cause: the address has no such file, because the release was moved or removed, or was never built for this
          system
        remedy: check the address, and install the current release of the program that asks for the file
    source: the messages of Python, pip, curl and wget
    <<: *january
