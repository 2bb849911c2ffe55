"""Writes an env's features and measured statistics in the metadata format of a robot-learning tool."""

# Each is a module here, with `HOLDS_IMAGES`, `documents(layout)` and `remarks(layout)`.
FORMATS = ("lerobot", "gr00t", "openvla")
