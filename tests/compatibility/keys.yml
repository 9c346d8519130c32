a100:
- default-llama.cpp-53e9ede8f708b017
- default-preflight-97ad845338f34dcd
- default-python-7ce842a7f3b3dda3
- flash-attn-cd9cab534c6cb955
- llama.cpp-327ae20489183e92
- sageattention-b3310039169e12df
- xformers-1b1686b30ca64826
gtx1080ti:
- default-llama.cpp-8770faad646b9a17
- default-preflight-ebf3279d849b14b9
- default-python-6bb686d9c2f57a8d
- llama.cpp-e4b1e7384aa339a6
h100:
- default-llama.cpp-d265feb5efa231a0
- default-preflight-ebfc340165760fec
- default-python-8a302db3eb2e6bf1
- default-python-8a302db3eb2e6bf1-first
- flash-attn-3-e1368b897cc9e37e
- flash-attn-3083c188d6a6f151
- llama.cpp-fc43316f447cec33
- sageattention-2045cede7a3cd615
- xformers-02eac52093c96d62
no-gpu:
- default-llama.cpp-093669e364f5345b
- default-preflight-8cf6de365ffccb6f
- default-python-fce891cfa7967f87
- llama.cpp-508801e3e43a2be5
rtx3090:
- default-llama.cpp-19db0300b1fa08cf
- default-preflight-97ad845338f34dcd
- default-python-2986ec29a95881c3
- flash-attn-a8867e1579038b23
- llama.cpp-ead25225cb38cb0b
- sageattention-5e03342d75317a55
- xformers-4e620ffc44350dfb
rtx4090:
- default-llama.cpp-848b9c49dd27c6a9
- default-preflight-97ad845338f34dcd
- default-python-8b2af26026d1bebd
- default-python-8b2af26026d1bebd-first
- flash-attn-a8867e1579038b23
- llama.cpp-560265633e6ff77c
- sageattention-6f8f1acd1666f1bc
- xformers-26765e6d76204670
rtx5090:
- default-llama.cpp-cd2aede061f6dd79
- default-preflight-97ad845338f34dcd
- default-python-28e5f1cdad72bf35
- flash-attn-5c94b8b3b8300a8a
- llama.cpp-39be51a4fe0250bd
- sageattention-22f87fa0ed770261
- xformers-bdfc6db8b076908d
rx6800:
- default-llama.cpp-ef0e9036d5e87273
- default-preflight-f67bfa20aa2a123d
- default-python-5c6e96a01c942e56
- default-python-5c6e96a01c942e56-first
- flash-attn-a3549e07f38d5f7a
- llama.cpp-ad5c7e59bcfd371d
rx9070:
- default-llama.cpp-6ddefb4e2c4d1690
- default-preflight-979539d396698575
- default-python-f494250b0a6da98a
- default-python-f494250b0a6da98a-first
- flash-attn-bdb1178d6a2c3c5a
- llama.cpp-0a82d1afa67b8611
windows-rtx4070:
- default-preflight-9eb82b652fab1ce4
- default-python-b6239a48a66d58b9
- sageattention-f56c27b97a1e8f32
- xformers-19314fd871ad8853
windows-rx7900xtx:
- default-preflight-cd31b99b2897e8b0
- default-python-d75528af8e52bcd7
- default-python-d75528af8e52bcd7-first
- flash-attn-89704c3205c84134
a100 from source:
- default-llama.cpp-53e9ede8f708b017
- default-preflight-86f946515b2c03e4
- default-python-92ec7647dcd0ab56
- default-python-92ec7647dcd0ab56-first
- flash-attn-280a9a2432c0f73c
- llama.cpp-327ae20489183e92
- sageattention-44686159819619cd
- xformers-d115b4bb63c90bf9
gtx1080ti from source:
- default-llama.cpp-8770faad646b9a17
- default-preflight-ebf3279d849b14b9
- default-python-6bb686d9c2f57a8d
- llama.cpp-e4b1e7384aa339a6
h100 from source:
- default-llama.cpp-d265feb5efa231a0
- default-preflight-3637854d729ced86
- default-python-7b7e1b7b96902fc8
- default-python-7b7e1b7b96902fc8-first
- flash-attn-3-d27e962da367bad6
- flash-attn-a05cdabb606f9b4d
- llama.cpp-fc43316f447cec33
- sageattention-2045cede7a3cd615
- xformers-28b32713c0130f29
no-gpu from source:
- default-llama.cpp-093669e364f5345b
- default-preflight-8cf6de365ffccb6f
- default-python-fce891cfa7967f87
- llama.cpp-508801e3e43a2be5
rtx3090 from source:
- default-llama.cpp-19db0300b1fa08cf
- default-preflight-86f946515b2c03e4
- default-python-86a6288ae052bf28
- default-python-86a6288ae052bf28-first
- flash-attn-d38be2a08b7ab2d1
- llama.cpp-ead25225cb38cb0b
- sageattention-f9583dbcaeabea92
- xformers-94ede9b12e8c0943
rtx4090 from source:
- default-llama.cpp-848b9c49dd27c6a9
- default-preflight-86f946515b2c03e4
- default-python-772f19ddcafba46b
- default-python-772f19ddcafba46b-first
- flash-attn-d38be2a08b7ab2d1
- llama.cpp-560265633e6ff77c
- sageattention-6f8f1acd1666f1bc
- xformers-036cb0f34ef31883
rtx5090 from source:
- default-llama.cpp-cd2aede061f6dd79
- default-preflight-86f946515b2c03e4
- default-python-41301e932d1504d9
- default-python-41301e932d1504d9-first
- flash-attn-a98165138e6e4e65
- llama.cpp-39be51a4fe0250bd
- sageattention-7dd12488bba8f94e
- xformers-c87628df0a5ac067
rx6800 from source:
- default-llama.cpp-ef0e9036d5e87273
- default-preflight-f67bfa20aa2a123d
- default-python-5c6e96a01c942e56
- default-python-5c6e96a01c942e56-first
- flash-attn-a3549e07f38d5f7a
- llama.cpp-ad5c7e59bcfd371d
rx9070 from source:
- default-llama.cpp-6ddefb4e2c4d1690
- default-preflight-979539d396698575
- default-python-f494250b0a6da98a
- default-python-f494250b0a6da98a-first
- flash-attn-bdb1178d6a2c3c5a
- llama.cpp-0a82d1afa67b8611
windows-rtx4070 from source:
- default-preflight-9eb82b652fab1ce4
- default-python-ab539239b44033c5
- default-python-ab539239b44033c5-first
- sageattention-1d32750ad195aeea
- xformers-d5b6d53b522bbf06
windows-rx7900xtx from source:
- default-preflight-cd31b99b2897e8b0
- default-python-d75528af8e52bcd7
- default-python-d75528af8e52bcd7-first
- flash-attn-89704c3205c84134
ws01:
- default-llama.cpp-19db0300b1fa08cf
- default-preflight-97ad845338f34dcd
- default-python-2986ec29a95881c3
- flash-attn-a8867e1579038b23
- llama.cpp-ead25225cb38cb0b
- sageattention-5e03342d75317a55
- xformers-4e620ffc44350dfb
ws03:
- default-llama.cpp-19db0300b1fa08cf
- default-preflight-67be975c87dfd652
- default-python-3a26a5b738e31954
- flash-attn-a8867e1579038b23
- llama.cpp-ead25225cb38cb0b
- sageattention-5e03342d75317a55
- xformers-4e620ffc44350dfb
ws07:
- default-llama.cpp-cd2aede061f6dd79
- default-preflight-97ad845338f34dcd
- default-python-28e5f1cdad72bf35
- flash-attn-5c94b8b3b8300a8a
- llama.cpp-39be51a4fe0250bd
- sageattention-22f87fa0ed770261
- xformers-bdfc6db8b076908d
ws10:
- default-llama.cpp-6ddefb4e2c4d1690
- default-preflight-979539d396698575
- default-python-f494250b0a6da98a
- default-python-f494250b0a6da98a-first
- flash-attn-bdb1178d6a2c3c5a
- llama.cpp-0a82d1afa67b8611
pc01:
- default-preflight-9eb82b652fab1ce4
- default-python-b6239a48a66d58b9
- sageattention-f56c27b97a1e8f32
- xformers-19314fd871ad8853
pc07:
- default-preflight-cd31b99b2897e8b0
- default-python-d75528af8e52bcd7
- default-python-d75528af8e52bcd7-first
- flash-attn-89704c3205c84134
gpu1:
- default-llama.cpp-53e9ede8f708b017
- default-preflight-97ad845338f34dcd
- default-python-7ce842a7f3b3dda3
- flash-attn-cd9cab534c6cb955
- llama.cpp-327ae20489183e92
- sageattention-b3310039169e12df
- thesis-preflight-77f75f24654f13e1
- thesis-python-6e8d827d2b194bb6
- xformers-1b1686b30ca64826
gpu2:
- default-llama.cpp-d265feb5efa231a0
- default-preflight-ebfc340165760fec
- default-python-8a302db3eb2e6bf1
- default-python-8a302db3eb2e6bf1-first
- flash-attn-3-e1368b897cc9e37e
- flash-attn-3083c188d6a6f151
- llama.cpp-fc43316f447cec33
- sageattention-2045cede7a3cd615
- thesis-preflight-77f75f24654f13e1
- thesis-python-4ed8aa4700e85914
- xformers-02eac52093c96d62
studio1:
- comfyui-preflight-8f797c435693da27
- comfyui-python-9b488641893a2c3f
- default-preflight-2980bd5bb835ac9d
- default-python-28b5675f6c0ab82f
- default-python-28b5675f6c0ab82f-first
- sageattention-6f8f1acd1666f1bc
- service-comfyui-2998d8130eac842a
chat:
- default-llama.cpp-a9fe7e993cc69212
- llama-inspection-1a56c177f2e61873
- llama.cpp-a9fc595b8c4b10f9
- model-gpt-oss-20b-24cada93ba262608
- service-llama-server-c8e6691b0331ad4e
old1:
- default-ollama-2cf410ecad79e664
- ollama-f8ec4229a4591dd7
- service-ollama-960098f5fa9c09b8
node1:
- default-llama.cpp-093669e364f5345b
- default-preflight-8cf6de365ffccb6f
- default-python-fce891cfa7967f87
- llama.cpp-508801e3e43a2be5
