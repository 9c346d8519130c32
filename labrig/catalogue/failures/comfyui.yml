# ComfyUI, its workflows and its custom nodes.
# docs/reference/doctor.md explains the keys. A cause that is only named has its wording in another row.
failures:
  - signs: [(IMPORT FAILED), "Cannot import * module for custom nodes"]
    warning: true
    causes:
      - code: node-import-failed
        cause: a custom node could not be imported, most often because its requirements are not installed in ComfyUI's
          Python or the node does not suit this ComfyUI
        remedy: list the node in comfyui_nodes, so that labrig installs its requirements; without labrig, update the
          node and install its requirements.txt with ComfyUI's own python
      - comfyui-too-old
    source: ComfyUI's nodes.py
    <<: &january {date: 2027-01-04, evidence: documented}

  - signs: ["Cannot execute because node * does not exist", a node is missing the class_type property,
            the following node types were not found, missing_node_type]
    causes:
      - code: node-missing
        cause: the workflow uses a node that this ComfyUI lacks
        remedy: add the custom node to comfyui_nodes, or upgrade ComfyUI; an API request needs the workflow in the API
          format
      - node-import-failed
      - comfyui-too-old
    source: ComfyUI's execution.py
    <<: *january

  - signs: ["Model in folder * with filename * not found", Value not in list, IPAdapter model not found,
            ClipVision model not found, assert 'detection' in self.models, nsightface model is required for FaceID]
    causes:
      - code: comfyui-model-missing
        cause: the workflow names a model file, or an option, that is not on this host
        remedy: put the file in the right folder under diffusion_models_path or ComfyUI's models folder, refresh the
          page, and choose the file in the node
      - comfyui-too-old
      - workflow-invalid
    source: ComfyUI's execution.py
    <<: *january

  - signs: [Required input is missing, Return type mismatch between linked nodes, Failed to convert an input value to a,
            Prompt has no outputs, "Invalid image file:", "Value * bigger than max of", "Value * smaller than min of",
            This Controlnet needs a VAE but none was provided,
            Didn't get guidance strength for guidance distilled model]
    causes:
      - code: workflow-invalid
        cause: a node's input is missing or wrong, often because the node has changed since the workflow was saved
        remedy: connect or set the input that the message names, or delete the node and add it again
      - node-outdated
      - comfyui-model-missing
    source: ComfyUI's execution.py
    <<: *january

  - signs: [Could not detect model type of, ERROR UNSUPPORTED DIFFUSION MODEL, ERROR UNSUPPORTED UNET,
            "clip input is invalid: None", "VAE is invalid: None", file is invalid and does not contain a valid,
            "'NoneType' object has no attribute 'tokenize'", Unexpected architecture type in GGUF file,
            invalid style model, could not detect control model type, Upscale model must be a single-image model,
            checkpoint does not contain controlnet or t2i adapter data,
            Unexpected text model architecture type in GGUF file, Mixing scaled FP8 with GGUF is not supported,
            This gguf file is incompatible with llama.cpp, Unsupported CLIP model type, Unknown CLIP model type,
            This model is not currently supported -, "'VAE' object has no attribute 'vae_dtype'", "KeyError: 't5xxl'",
            "KeyError: 'l'", "KeyError: 'g'", "'NoneType' object has no attribute 'encode_image'"]
    causes:
      - code: wrong-loader
        cause: the loader cannot read this kind of file; for example, the checkpoint loader cannot read a diffusion
          model that has no text encoder or VAE
        remedy: use Load Diffusion Model with separate CLIP and VAE loaders, or the loader that the model's page names
      - code: comfyui-too-old
        cause: ComfyUI, or the node that loads the model, is older than the model
        remedy: run `labrig lock --upgrade comfyui` and deploy, or update ComfyUI and its nodes by hand
      - corrupt-model
    source: ComfyUI's nodes.py and comfy/sd.py
    <<: *january

  - signs: [lora key not loaded, WEIGHT NOT MERGED, "ERROR lora *is invalid for input of size"]
    warning: true
    causes:
      - model-family-mismatch
      - comfyui-too-old
    source: ComfyUI's comfy/lora.py
    <<: *january

  - signs: [comfyui-frontend-package is not installed, No module named 'comfyui_frontend_package',
            No module named 'comfyui_workflow_templates', No module named 'comfy_aimdo, No module named 'comfy_kitchen,
            "module 'comfy_aimdo*has no attribute", "module 'comfy_kitchen*has no attribute",
            "cannot import name * from 'comfy_kitchen", is lower than the recommended version,
            Please install the updated requirements.txt file, some comfy_extras/ nodes did not import correctly,
            Failed to initialize database. Please ensure you have installed the latest requirements]
    causes:
      - code: comfyui-requirements
        cause: ComfyUI was updated only in part, so its requirements or some of its files are of another version
        remedy: restore a clean checkout, and install its requirements.txt with ComfyUI's own python, as a deploy does
      - {code: wrong-python, unless: own-step}
      - {code: node-outdated, unless: own-step}
    source: Comfy-Org/ComfyUI#14485, ComfyUI's app/frontend_management.py
    <<: *january

  - signs: ["cannot import name * from 'comfy", "module 'comfy*' has no attribute", No module named 'comfy.,
            No module named 'comfy_api, No module named 'comfy_extras]
    causes:
      - code: node-outdated
        cause: a custom node does not suit this ComfyUI; nodes that patch ComfyUI break even workflows that do not use
          them
        remedy: update ComfyUI and the node that the traceback names, or remove the node; start ComfyUI with
          --disable-all-custom-nodes to see whether a node is at fault
      - comfyui-too-old
    source: Comfy-Org/ComfyUI#7822, kijai/ComfyUI-WanVideoWrapper#950
    <<: *january

  - signs: ["!!! Exception during processing", Error occurred when executing]
    general: true
    echo: true
    causes:
      - {code: node-outdated, needs: custom-node}
    source: Comfy-Org/ComfyUI#9215
    <<: *january

  - signs: ["Error occurred when executing *Loader", "Node Type:*Loader"]
    general: true
    echo: true
    causes:
      - wrong-loader
      - corrupt-model
      - comfyui-too-old
      - node-outdated
    source: Comfy-Org/ComfyUI#2512, Comfy-Org/ComfyUI#3215
    <<: *january

  - signs: ["'NoneType' object has no attribute", "'NoneType' object is not subscriptable",
            "'NoneType' object is not iterable", "'NoneType' object is not callable"]
    general: true
    causes:
      - library-versions
      - code: optional-import-failed
        cause: an optional package failed to import, or a file was not found, and the code went on without it
        remedy: look for an earlier warning in the log, and install the package or supply the file that the warning
          names
      - {code: wrong-loader, needs: comfyui}
      - {code: node-outdated, needs: comfyui}
    source: Python's messages
    <<: *january

  - signs: [_portable>pause]
    general: true
    echo: true
    causes:
      - paging-file
      - node-outdated
      - broken-install
      - {code: driver-too-old, unless: amd-only, likelier: old-driver}
    source: Comfy-Org/ComfyUI#10542, Comfy-Org/ComfyUI#5109
    <<: *january

  - signs: [No module named 'comfy', No module named 'folder_paths']
    causes:
      - code: embedded-python-path
        cause: ComfyUI's folder is not on Python's path, because an embedded Python ignores the script's folder, or a
          node was run alone
        remedy: add ComfyUI's folder to the embedded Python's ._pth file or use a full Python, and start ComfyUI through
          main.py
    source: Comfy-Org/ComfyUI#2350
    <<: *january

  - signs: [Could not acquire lock on database, sqlite3.OperationalError]
    causes:
      - code: comfyui-database
        cause: the program's SQLite database is locked by another running copy, or its folder is missing, read-only or
          on NFS
        remedy: stop the other copy, or give each copy its own database on a local disk
    source: the messages of ComfyUI and SQLite
    <<: *january

  - signs: ["KeyError: '*.weight'", "KeyError: '*.bias'", "^'*diffusion_model*.weight'", "KeyError: '*_embedding'"]
    general: true
    causes:
      - checkpoint-mismatch
      - library-older-than-model
      - {code: wrong-loader, needs: comfyui}
      - {code: comfyui-too-old, needs: comfyui}
    source: Python's messages
    <<: *january
