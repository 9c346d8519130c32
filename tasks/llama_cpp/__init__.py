"""llama.cpp, its models and llama-server."""
