"""The compilers that users build their own torch extensions with."""
