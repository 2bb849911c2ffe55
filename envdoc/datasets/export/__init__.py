"""Writes an env's features and measured statistics in the metadata format of a robot-learning tool."""

FORMATS = ("lerobot", "gr00t", "openvla")  # each is a module here, with `documents` and `remarks`
