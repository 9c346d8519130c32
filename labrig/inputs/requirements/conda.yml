# The equivalents of conda's packages in the Python package index. A package of the same name there can be another
# project altogether, as `graphviz` and `pytorch` are, so a name that is not listed here is never guessed.

# The same project under the same name, with the same version numbers.
same: [
  absl-py, accelerate, aiohttp, albumentations, altair, anndata, astropy, attrs, av, beautifulsoup4, biopython,
  bitsandbytes, black, bokeh, boto3, bottleneck, cartopy, catboost, certifi, cffi, charset-normalizer, click,
  cloudpickle, colorama, contourpy, cvxpy, cycler, cython, dash, dask, datasets, deepspeed, diffusers, dill,
  distributed, einops, evaluate, fastai, fastapi, filelock, flake8, flash-attn, flask, flax, folium, fonttools,
  fsspec, ftfy, gdown, gensim, geopandas, gitpython, gradio, gym, gymnasium, h5py, holoviews, httpx, hydra-core,
  hypothesis, idna, imageio, imageio-ffmpeg, imbalanced-learn, ipdb, ipykernel, ipympl, ipython, ipywidgets, isort,
  jax, jaxlib, jinja2, joblib, jupyter, jupyterlab, jupytext, keras, kiwisolver, kornia, langchain, librosa, lightgbm,
  lightning, llvmlite, loguru, lxml, markupsafe, matplotlib, matplotlib-inline, mlflow, mne, monai, mpi4py, mpmath,
  mypy, nbconvert, nbformat, netcdf4, networkx, nibabel, nilearn, ninja, nltk, notebook, numba, numexpr, numpy,
  omegaconf, onnx, onnxruntime, open3d, openai, openpyxl, optax, optuna, packaging, pandas, panel, peft, pillow,
  plotly, polars, pre-commit, protobuf, psutil, pyarrow, pybind11, pycocotools, pydantic, pydicom, pydot, pygame,
  pylint, pymc, pyparsing, pyproj, pytest, pytest-cov, python-dateutil, python-dotenv, pytorch-lightning, pytz,
  pyyaml, pyzmq, rasterio, rdkit, regex, requests, rich, ruff, sacrebleu, safetensors, scanpy, scikit-image,
  scikit-learn, scipy, seaborn, sentence-transformers, sentencepiece, setuptools, shap, shapely, six, spacy, sphinx,
  sqlalchemy, stable-baselines3, statsmodels, streamlit, sympy, tabulate, tensorboard, tensorboardx, tensorflow,
  termcolor, threadpoolctl, tifffile, tiktoken, timm, tokenizers, toml, torchaudio, torchinfo, torchmetrics,
  torchvision, tornado, tqdm, transformers, trimesh, trl, typer, umap-learn, urllib3, uvicorn, vllm, wandb, wheel,
  wordcloud, xarray, xformers, xgboost, xlrd, zarr]

renamed:
  dask-core: dask
  huggingface_hub: huggingface-hub
  jupyter_client: jupyter-client
  jupyter_core: jupyter-core
  matplotlib-base: matplotlib
  msgpack-python: msgpack
  numpy-base: numpy
  opencv: opencv-python-headless
  py-opencv: opencv-python-headless
  py-xgboost: xgboost
  pysoundfile: soundfile
  pytables: tables
  python-graphviz: graphviz
  pytorch: torch
  pytorch-cpu: torch
  pytorch-gpu: torch
  pytorch_geometric: torch-geometric
  seaborn-base: seaborn
  typing_extensions: typing-extensions
  typing-extensions: typing-extensions

# What labrig chooses for each host, and what comes with Python or inside the wheels.
provided: [
  cpuonly, cuda-version, cudatoolkit, cudnn, nccl, pytorch-cuda, pytorch-mutex, torchtriton, pip, python_abi,
  _libgcc_mutex, _openmp_mutex, blas, intel-openmp, libblas, libcblas, liblapack, libopenblas, mkl, nomkl, openblas,
  bzip2, ca-certificates, ld_impl_*, libexpat, libffi, libgcc, libgcc-ng, libgomp, liblzma, libnsl, libsqlite, libstdcxx,
  libstdcxx-ng, libuuid, libxcrypt, libzlib, ncurses, openssl, readline, sqlite, tk, tzdata, xz, zlib,
  ucrt, vc, vc14_runtime, vs2015_runtime]

# What another setting provides.
otherwise:
  - names: [cuda, cuda-compiler, cuda-nvcc, cuda-toolkit, cudatoolkit-dev, cxx-compiler, gcc_*, gxx, gxx_*]
    instead: "ask for the compilers with `stack_extra: [toolkit]`"
  - names: [cmake, curl, ffmpeg, gcc, git, git-lfs, graphviz, make, nodejs, openjdk, openmpi, pandoc, sox, swig, wget]
    instead: put the equivalent system package in system_packages
