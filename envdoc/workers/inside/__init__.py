"""Code that runs inside a worker, beside the env."""
