"""Measured documentation for Gymnasium environments and robot datasets.

The public Python API is what `__all__` lists. Every submodule is internal.
"""

from envdoc.api import Description, describe, list_envs
from envdoc.errors import EnvdocError

__all__ = ["Description", "EnvdocError", "describe", "list_envs"]
