"""Finds out what envs really are. Env code runs only in the worker processes that this package starts."""
