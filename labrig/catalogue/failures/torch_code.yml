# Mistakes in a program that uses torch.
# docs/reference/doctor.md explains the keys. A cause that is only named has its wording in another row.
failures:
  - signs: [Expected all tensors to be on the same device, Input type (torch.FloatTensor) and weight type (torch.cuda.,
            "Input type (torch.cuda.*) and weight type (torch.FloatTensor",
            "Input type (torch.cuda.*) and weight type (torch.HalfTensor",
            indices should be either on cpu or on the same device, "can't convert cuda:* device type tensor to numpy",
            Expected a 'cuda' device type for generator, "cannot be accessed from Triton (cpu tensor?)",
            Input tensors must be on cuda, All input tensors need to be on the same GPU, must be on CUDA,
            only dense CPU tensors can be pinned, "Expected a cuda device, but got: cpu",
            module must have its parameters and buffers on device, Expected object of backend C,
            Expected object of device type c, "Expected object of type torch.*but found type torch.",
            arguments are located on different GPUs, "Input, output and indices must be on the current device",
            Input and parameter tensors are not at the same device,
            "Tensor for * is on CPU, but expected it to be on GPU", All tensors must be on the same device,
            "is_cuda()*to be true", is_cuda must be true, Input tensors need to be on the same,
            Flash Attention 2.0 with a model not initialized on GPU and with no GPU]
    causes:
      - code: device-mismatch
        cause: a tensor is on the CPU, or on a different GPU from the other tensors, often because part of the model was
          offloaded
        remedy: move the model and every input with .to(device); in ComfyUI, update the custom node, or add --gpu-only
      - {code: node-outdated, needs: [comfyui, custom-node]}
      - library-versions
    source: PyTorch's messages, and triton-windows' list of known issues
    <<: &january {date: 2027-01-04, evidence: documented}

  - signs: ["expected scalar type * but found", mat1 and mat2 must have the same dtype,
            expected m1 and m2 to have the same dtype, expected mat1 and mat2 to have the same dtype,
            "Input type (*) and bias type (*) should be the same",
            "Input type (*) and weight type (*) should be the same",
            "Expected query, key, and value to have the same dtype", "Found dtype * but expected",
            self and mat2 must have the same dtype, Expected object of scalar type,
            to have one of the following scalar types, query and key must have the same dtype,
            Got unsupported ScalarType, Index put requires the source and destination dtypes match,
            Promotion for Float8 Types is not supported, expected target dtype to be Long,
            "Expected * to have same dtype but got", "Expected weight to have type * but got",
            "Query/Key/Value should*have the same dtype", Unexpected floating ScalarType, can require gradients,
            attn_mask dtype to be bool or, invalid dtype for bias, query and value must have the same dtype,
            All tensors must have the same dtype, can't be cast to the desired output type,
            tensors used as indices must be long]
    causes:
      - code: dtype-mismatch
        cause: an operation got tensors of different or unsuitable types, such as fp16 weights with fp32 inputs
        remedy: cast the inputs and the model to one dtype, or use torch.autocast; in ComfyUI, remove flags that force a
          precision, and update the nodes
      - library-versions
      - {code: node-outdated, needs: [comfyui, custom-node]}
    source: PyTorch's messages
    <<: *january

  - signs: [not implemented for 'Half', not implemented for 'BFloat16', not implemented for 'Float8,
            '" not implemented for ''']
    causes:
      - code: dtype-not-implemented
        cause: torch has no kernel for that type on that device; most often an fp16 model runs on the CPU, or fp8
          weights are used directly
        remedy: check that the model is on the GPU, use float32 or bf16 for that step, or upgrade torch
      - torch-version
      - cpu-torch
    source: PyTorch's messages
    <<: *january

  - signs: [mat1 and mat2 shapes cannot be multiplied, "Given groups=*, weight of size", Given normalized_shape=,
            "The size of tensor a * must match the size of tensor b", Sizes of tensors must match except in dimension,
            "shape '*' is invalid for input of size", The expanded size of the tensor,
            "Expected input batch_size * to match target", stack expects each tensor to be equal size,
            Expected size for first two dimensions of batch2, Tensors must have same number of dimensions,
            "EinopsError:", must be the same as input size, Calculated padded input size per channel,
            Expected 3D (unbatched) or 4D (batched) input, Expected 4D (unbatched) or 5D (batched) input,
            Dimension out of range (expected to be in range, "must be divisible by * to view",
            doesn't match the broadcast shape, number of dimensions in the tensor input does not match,
            multi-target not supported, is different to the input size, cannot reshape tensor of 0 elements,
            Output size is too small]
    general: true
    causes:
      - code: model-family-mismatch
        needs: comfyui
        cause: the workflow mixes model families, such as a text encoder, VAE, ControlNet or LoRA made for another base
          model
        remedy: use the parts that belong to the checkpoint (SD 1.5, SDXL, Flux, Wan), the right type in the CLIP
          loader, and a size that the model accepts
      - code: shape-mismatch
        cause: a tensor does not have the shape that the layer expects
        remedy: compare the shapes in the message with the layer's sizes and the input's channels, resolution and batch
      - {code: node-outdated, needs: comfyui}
      - library-versions
    source: Comfy-Org/ComfyUI#8463, Comfy-Org/ComfyUI#12132
    <<: *january

  - signs: [Error(s) in loading state_dict for, "size mismatch for *: copying a param", Missing key(s) in state_dict,
            Unexpected key(s) in state_dict]
    causes:
      - code: checkpoint-mismatch
        cause: the checkpoint is of another model or size than the code builds, or its keys have a prefix such as
          `module.`
        remedy: load the file with the model, configuration and loader that it was made for
      - library-versions
      - {code: comfyui-too-old, needs: comfyui}
    source: PyTorch's torch/nn/modules/module.py
    <<: *january

  - signs: [Weights only load failed, WeightsUnpickler error, Cannot use ``weights_only=True`` with,
            "Unsupported global: GLOBAL"]
    causes:
      - code: weights-only
        cause: torch 2.6 and later load only plain tensors by default, and this checkpoint holds other objects
        remedy: upgrade the package that loads the checkpoint, use a safetensors file, or allow the classes with
          torch.serialization.add_safe_globals; pass weights_only=False only for a file that you trust
      - corrupt-model
      - {code: torch-version, unless: own-step}
    source: PyTorch's torch/serialization.py
    <<: *january

  - signs: ["Can't get attribute '*' on <module"]
    causes:
      - code: pickled-class-missing
        cause: a pickled model or a worker process needs a class that this program does not define under that name
        remedy: import the class from the code and release that saved the model, or load a state_dict; define a worker's
          classes in a module, not in a notebook
      - library-versions
    source: Python's messages
    <<: *january

  - signs: [Attempted to read a PyTorch file with version, kMaxSupportedFileFormatVersion, unsupported pickle protocol,
            Can't get attribute '_rebuild_]
    causes:
      - code: saved-by-later-release
        cause: the file was saved by a later torch or Python than this program uses
        remedy: upgrade torch or Python, or save the weights again as safetensors
    source: the messages of PyTorch and Python
    <<: *january

  - signs: [does not require grad and does not have a grad_fn, Trying to backward through the graph a second time,
            has been modified by an inplace operation, a leaf Variable that requires grad is being used in an in-place,
            grad can be implicitly created only for scalar outputs, Inference tensors cannot be saved for backward,
            Inplace update to inference tensor, Can't call numpy() on Tensor that requires grad,
            Cannot set version_counter for inference tensor, Inference tensors do not track version counter,
            Recomputed values for the following tensors have different metadata,
            A different number of tensors was saved during the original forward,
            appears to not have been used in the graph]
    causes:
      - code: autograd-misuse
        cause: the code broke autograd's graph, by detaching or freezing the graph, changing a tensor in place, or using
          the graph twice
        remedy: call torch.autograd.set_detect_anomaly(True) to find the operation; avoid in-place changes, and detach
          state that is carried between steps
    source: PyTorch's messages
    <<: *january

  - signs: [Attempting to unscale FP16 gradients, No inf checks were recorded for this optimizer]
    causes:
      - code: fp16-parameters
        cause: mixed precision needs the trained parameters in fp32, and they are fp16 or have no gradients
        remedy: load the trained parameters in float32, or train in bf16 without a GradScaler
    source: PyTorch's torch/amp/grad_scaler.py
    <<: *january

  - signs: [RNN backward can only be called in training mode, optimizer got an empty parameter list]
    causes:
      - code: model-not-trainable
        cause: the model is in eval mode, or has no registered parameter that needs a gradient
        remedy: call model.train(), keep layers in nn.ModuleList, and leave some parameters unfrozen
    source: PyTorch's messages
    <<: *january

  - signs: [Cannot copy out of meta tensor, cannot be called on meta tensors,
            "is on the meta device, we need a `value`"]
    causes:
      - code: meta-tensor
        cause: a weight was never loaded and is still a placeholder on the meta device, as with device_map when memory
          is short or a key is missing
        remedy: load with low_cpu_mem_usage=False and no device_map, or use to_empty(); check that transformers and
          accelerate suit the model
      - library-versions
      - gpu-memory
    source: PyTorch's messages
    <<: *january

  - signs: [device type at start of device string, Invalid device string]
    causes:
      - code: bad-device-name
        cause: the device is misspelt, or this torch does not know that kind of device
        remedy: write cuda or cuda:0, also for AMD's GPUs; mps and xpu need a current torch
    source: PyTorch's messages
    <<: *january

  - signs: ["DataLoader worker (pid*exited unexpectedly", "DataLoader worker (pid*is killed by signal",
            Pin memory thread exited unexpectedly]
    general: true
    causes:
      - host-memory
      - {code: shared-memory, unless: windows, likelier: small-shared-memory}
      - {code: main-guard, likelier: windows}
      - code: worker-crashed
        cause: the dataset's own code crashed in a worker process
        remedy: run with num_workers=0 to see the real error
    source: PyTorch's torch/utils/data/dataloader.py
    <<: *january

  - signs: [An attempt has been made to start a new process before, finished its bootstrapping phase]
    causes:
      - code: main-guard
        cause: the script starts processes at its top level, and each new process runs the script again
        remedy: put the script's work under `if __name__ == "__main__":`
    source: Python's multiprocessing
    <<: *january

  - signs: ["BrokenPipeError:"]
    general: true
    echo: true
    causes:
      - {code: main-guard, likelier: windows}
      - worker-crashed
      - host-memory
    source: Python's messages
    <<: *january

  - signs: [Can't pickle local object, Can't get local object, Can't pickle <function <lambda>,
            "cannot pickle '*' object"]
    causes:
      - code: cannot-pickle
        cause: a worker process needs an object that cannot be pickled, such as a lambda or an open file
        remedy: define the function or class at the top of a module, or use num_workers=0
    source: Python's pickle
    <<: *january

  - signs: ["Could not run '*' with arguments from the '*' backend"]
    general: true
    causes:
      - code: operator-lacks-backend
        cause: this build has no kernel for that operator on that device or tensor layout
        remedy: run that step on a supported device with dense tensors, or install the GPU build of the library that
          owns the operator
      - cpu-torch
      - built-for-another-torch
    source: PyTorch's dispatcher
    <<: *january

  - signs: [view size is not compatible with input tensor's size and stride, must have contiguous last dimension,
            must be contiguous]
    general: true
    causes:
      - code: not-contiguous
        cause: a tensor is not contiguous in memory
        remedy: call .contiguous() on the tensor first, or use .reshape()
    source: the messages of PyTorch and flash-attn
    <<: *january

  - signs: [does not have a deterministic implementation,
            "you must set an environment variable before running your PyTorch application: CUBLAS_WORKSPACE_CONFIG"]
    causes:
      - code: not-deterministic
        cause: deterministic algorithms are on, and an operator has no deterministic algorithm or needs a setting
        remedy: set CUBLAS_WORKSPACE_CONFIG=:4096:8, or pass warn_only=True to torch.use_deterministic_algorithms
    source: PyTorch's messages
    <<: *january

  - signs: [Dynamo is not supported on Python, not yet supported for torch.compile,
            torch.compile is not supported on Python]
    causes:
      - code: compile-unsupported
        cause: this release of torch.compile does not support this Python or system
        remedy: upgrade torch, or use an earlier Python
    source: PyTorch's torch/_dynamo
    <<: *january

  - signs: [torch._dynamo.exc.Unsupported, BackendCompilerFailed, "InductorError:", InternalTorchDynamoError,
            torch._dynamo.exc.TorchRuntimeError, GuardOnDataDependentSymNode, RecompileLimit, LoweringException]
    general: true
    echo: true
    causes:
      - code: compile-failed
        cause: torch.compile cannot trace or compile this code in this release
        remedy: upgrade torch, or exclude the function with torch.compiler.disable; TORCHDYNAMO_DISABLE=1 runs without
          compiling
      - triton-version
    source: PyTorch's torch/_dynamo
    <<: *january

  - signs: ["CppCompileError:", InvalidCxxCompiler]
    general: true
    causes:
      - no-compiler
      - compiler-too-old
      - no-python-headers
    source: PyTorch's messages
    <<: *january

  - signs: [num_samples should be a positive integer value, Expected more than 1 value per channel when training,
            "default_collate: batch must contain", Trying to resize storage that is not resizable,
            each element in list of batch should be of equal size, image file is truncated, cannot identify image file]
    causes:
      - code: bad-dataset
        cause: the dataset is empty or has a damaged file, or its samples or its last batch have a size that cannot be
          batched
        remedy: check the data's path and files, resize or pad the samples, and pass drop_last=True
    source: the messages of PyTorch and Pillow
    <<: *january

  - signs: [UnsupportedOperatorError, "to ONNX opset version * is not supported", No ONNX function found for]
    causes:
      - code: onnx-export
        cause: the ONNX exporter has no translation for that operator at this opset
        remedy: raise opset_version, export with dynamo=True in a current torch, or replace the operator
    source: PyTorch's torch/onnx
    <<: *january
