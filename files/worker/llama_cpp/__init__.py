"""The jobs of llama.cpp's task: models, inspection and benchmarks."""
