"""Downloads of models, on the controller and on hosts, and the shared cache of Hugging Face repositories."""
