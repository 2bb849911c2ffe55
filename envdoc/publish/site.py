"""The former name of `publish.build`."""

from envdoc.publish.build import build

__all__ = ["build"]
