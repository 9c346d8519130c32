# Jobs on several GPUs or hosts: NCCL and torch.distributed.
# docs/reference/doctor.md explains the keys. A cause that is only named has its wording in another row.
failures:
  - signs: [Watchdog caught collective operation timeout, Some NCCL operations have failed or timed out,
            NCCL communicator was aborted, ProcessGroupNCCL's watchdog got stuck,
            "Timed out waiting * for recv operation to complete", No available shared memory broadcast block found]
    general: true
    causes:
      - code: ranks-diverged
        cause: the ranks did not all reach the same collective operation, because a rank crashed, was slow, or had
          different data or code
        remedy: read every rank's log for an earlier error, give each rank the same number of batches, or raise the
          timeout of init_process_group
      - {code: peer-to-peer, unless: windows, likelier: iommu}
      - {code: nccl-interface, likelier: several-nodes}
      - nccl-settings
    source: PyTorch's messages, local-inference-lab/rtx6kpro#15
    <<: &january {date: 2027-01-04, evidence: documented}

  - signs: [peer access is not supported between these two devices, peer mapping resources exhausted,
            failed to peer with device, P2P is disabled between NVLINK connected GPUs,
            doesn't support faster communication broadband via P2P, cudaIpcGetMemHandle failed,
            hipIpcGetMemHandle failed, "custom_all_reduce.cuh* error", "Failed: Cuda error*custom_all_reduce",
            "transport/p2p.cc*NCCL WARN Cuda failure", NCCL WARN failed to open CUDA IPC handle, "p2p.cu*NCCL WARN",
            mapping of buffer object failed]
    show: [iommu]
    causes:
      - code: peer-to-peer
        cause: peer-to-peer copies between the GPUs do not work, most often because of the IOMMU or PCIe ACS
        remedy: as a workaround, set NCCL_P2P_DISABLE=1 (and --disable-custom-all-reduce for vLLM). To fix the cause,
          boot with iommu=pt and turn ACS off. `labrig verify` tests a copy and an all-reduce
      - {code: nccl-release, unless: own-step}
    source: local-inference-lab/rtx6kpro#15, NCCL's messages
    <<: *january

  - signs: [Duplicate GPU detected, Multiple Ranks are using the same GPU]
    causes:
      - code: ranks-share-gpu
        cause: two ranks use the same GPU
        remedy: call torch.cuda.set_device(LOCAL_RANK) before the first collective, and start one rank for each GPU
      - {code: mig-slice, needs: mig}
      - {code: launcher-hides-gpus, unless: own-step}
    source: NCCL's init.cc
    <<: *january

  - signs: [no socket interface found, No usable listening interface found, "NCCL WARN*Connect to * failed",
            "socketStartConnect:", "socketPollConnect:", "NCCL WARN*No route to host", "NCCL WARN*Connection refused",
            "NCCL WARN*Connection timed out", "NCCL WARN*Software caused connection abort", Gloo connectFullMesh failed,
            "Unable to find address for:", "makeDeviceForHostname(): unsupported gloo device",
            "NCCL WARN Call to connect * failed", "NCCL WARN Net : Call to recv failed",
            NCCL WARN Socket creation failed, exceeded error retry count]
    causes:
      - code: nccl-interface
        cause: NCCL or Gloo chose a network interface that the other ranks cannot reach, such as docker0, or a firewall
          is between them
        remedy: name the right interface in NCCL_SOCKET_IFNAME and GLOO_SOCKET_IFNAME, open the ports between the hosts,
          and give containers the host's network
      - {code: another-rank-failed, unless: own-step}
    source: pytorch/pytorch#17349, NVIDIA/nccl-tests#14
    <<: *january

  - signs: ["NET/IB*Got completion", Call to ibv_modify_qp failed, "NET/IB*Got CQE with error",
            "NET/IB*async fatal event", Call to ibv_open_device failed, "NET/IB : Unable to open device"]
    causes:
      - code: infiniband-link
        cause: InfiniBand or RoCE traffic does not get through between the hosts
        remedy: test with ib_write_bw; check NCCL_IB_HCA, NCCL_IB_GID_INDEX, flow control and ACS, or set
          NCCL_IB_DISABLE=1
      - nccl-interface
      - mixed-network-cards
    source: NVIDIA/nccl#1664, NVIDIA/nccl#426
    <<: *january

  - signs: ["Call to ibv_reg_mr*failed", Call to ibv_create_cq failed, Call to ibv_create_qp failed,
            "failed to mlock*Cannot allocate memory"]
    causes:
      - code: locked-memory
        cause: the limit on locked memory is too low, or GPUDirect's nvidia_peermem module is not loaded
        remedy: set `ulimit -l unlimited` (--ulimit memlock=-1 and IPC_LOCK in a container), and load nvidia_peermem for
          GPUDirect
    source: NVIDIA/nccl#380, NCCL's troubleshooting guide
    <<: *january

  - signs: [Failed to bind NVLink SHARP, "transport/nvls.cc*NCCL WARN", "MNNVL*is available but not working"]
    causes:
      - code: nvls
        cause: NVLink SHARP could not be set up, most often because Fabric Manager or the NVSwitches are in a bad state
        remedy: as a workaround, set NCCL_NVLS_ENABLE=0. To fix the cause, reset the GPUs and restart Fabric Manager
    source: NCCL's transport/nvls.cc
    <<: *january

  - signs: [Mismatched NCCL version detected, NCCL WARN Message truncated,
            Detected mismatch between collectives on ranks, DDP expects same model across all ranks,
            "message truncated : receiving", "socketFinalizeAccept: wrong type"]
    causes:
      - code: ranks-differ
        cause: the ranks run different NCCL releases, settings, models or collectives
        remedy: use the same environment, NCCL_ variables and arguments on every rank
      - {code: nccl-interface, unless: own-step}
      - {code: nccl-settings, unless: own-step}
    source: the messages of NCCL and PyTorch
    <<: *january

  - signs: [Attempted to connect incompatible devices, Attempted to merge incompatible devices,
            device is incompatible with the local, Tried to merge too many NICs,
            Tried merging multiple devices together and failed]
    causes:
      - code: mixed-network-cards
        cause: NCCL chose network cards that do not go together, such as InfiniBand with RoCE
        remedy: list only network cards of one kind in NCCL_IB_HCA, on every host
    source: NCCL's messages
    <<: *january

  - signs: [ncclSystemError, unhandled system error, "NCCL*system error"]
    general: true
    causes:
      - {code: shared-memory, likelier: [small-shared-memory, container]}
      - {code: nccl-interface, likelier: several-nodes}
      - {code: peer-to-peer, likelier: iommu}
      - locked-memory
    source: NVIDIA/nccl#473, pytorch/pytorch#17349
    <<: *january

  - signs: [ncclUnhandledCudaError, unhandled cuda error, NCCL WARN Cuda failure]
    general: true
    show: [driver]
    causes:
      - code: nccl-cuda-mismatch
        cause: NCCL was built for a later CUDA than the driver supports, or is too old for the GPU
        remedy: install the NCCL build for the driver's CUDA release, or upgrade NCCL and the driver. Set
          NCCL_DEBUG=INFO to see CUDA's own error. In a container or virtual machine, try NCCL_CUMEM_HOST_ENABLE=0
      - {code: peer-to-peer, likelier: [iommu, virtual-machine]}
      - gpu-memory
    source: NVIDIA/nccl-tests#6
    <<: *january

  - signs: [ncclInternalError, "NCCL error*internal error", "NCCL failure*internal error",
            NCCL WARN Could not find a path for pattern, "NCCL WARN*topology", NCCL WARN Could not find real path of,
            "NCCL WARN nvml*failed", "NCCL WARN Error: network * not found", NCCL WARN XML, Failed to find reverse path,
            too many XML nodes, too many Topo links]
    general: true
    causes:
      - {code: nccl-interface, likelier: several-nodes}
      - code: nccl-release
        cause: this release of NCCL does not know the host's GPUs or topology, or has a bug with them
        remedy: install the latest release of NCCL; if the error remains, go back to the last release that worked
      - code: nccl-settings
        cause: an NCCL_ variable, /etc/nccl.conf, a network plugin or a topology file does not suit this host, or
          differs between the hosts
        remedy: unset NCCL_GRAPH_FILE, NCCL_TOPO_FILE and the other NCCL_ settings, load the same plugin on every host,
          and rerun with NCCL_DEBUG=INFO
      - ranks-share-gpu
    source: NVIDIA/nccl#1240, NVIDIA/nccl-tests#275, mila-iqia/milabench#183
    <<: *january

  - signs: [ncclInvalidUsage, "NCCL error*invalid usage", "NCCL failure*invalid usage"]
    general: true
    causes:
      - ranks-share-gpu
      - nccl-settings
      - nccl-release
      - {code: nccl-interface, likelier: several-nodes}
    source: NCCL's messages, vllm-project/vllm#4639
    <<: *january

  - signs: [The client socket has timed out, "Timed out after * waiting for clients", RendezvousConnectionError,
            RendezvousTimeoutError, Timed out initializing process group, "DistStoreError:",
            "DistNetworkError: *failed to connect", "RuntimeError: Socket Timeout", store->get('0') got error]
    causes:
      - code: rendezvous
        cause: not every rank reached the master's address and port in time
        remedy: check MASTER_ADDR, MASTER_PORT, the firewall and the world size, and read the other ranks' logs for an
          earlier error
      - nccl-interface
      - another-rank-failed
    source: PyTorch's c10d
    <<: *january

  - signs: [Default process group has not been initialized, "environment variable * expected, but not set",
            "KeyError: 'LOCAL_RANK'", "KeyError: 'RANK'", "unrecognized arguments: --local-rank",
            "unrecognized arguments: --local_rank", Default process group is not initialized,
            trying to initialize the default process group twice, LOCAL_RANK is not in the environment]
    causes:
      - code: not-launched-as-distributed
        cause: the script did not get the variables or arguments that it expects from a distributed launcher
        remedy: start the script with torchrun, read LOCAL_RANK from the environment, and call init_process_group first
    source: PyTorch's torch/distributed
    <<: *january

  - signs: [Distributed package doesn't have NCCL built in, use_libuv was requested but PyTorch was buil]
    causes:
      - code: no-nccl-in-build
        cause: this build of torch has no NCCL or libuv, as on Windows, macOS and in CPU builds
        remedy: use the gloo backend with USE_LIBUV=0, or run under Linux or WSL2 with a CUDA build
    source: PyTorch's torch/distributed
    <<: *january

  - signs: [Expected to have finished reduction in the prior iteration, Expected to mark a variable ready only once]
    causes:
      - code: ddp-unused-parameters
        cause: under DistributedDataParallel, some parameters got no gradient, or got a gradient twice
        remedy: pass find_unused_parameters=True or freeze the unused parameters, and use use_reentrant=False for
          checkpointing
    source: PyTorch's messages
    <<: *january

  - signs: [ChildFailedError, ncclRemoteError, remote process exited or there was a network error,
            Connection closed by remote peer, Connection closed by peer, ProcessExitedException]
    general: true
    echo: true
    causes:
      - code: another-rank-failed
        cause: one of the job's processes (a rank) ended, and this message does not say why
        remedy: look for the first error in that rank's own output, above this message or on the rank's host
      - host-memory
      - {code: nccl-interface, likelier: several-nodes}
    source: the messages of torchrun and NCCL
    <<: *january
