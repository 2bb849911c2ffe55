"""Writes an env's features, and on request its statistics, in the metadata format of a robot-learning tool."""

# Each is a module here, with `HOLDS_IMAGES`, `documents(schema)` and `remarks(schema)`.
# One that writes `meta/stats.json` has `ON_STATISTICS` too: what that file does to a recording.
FORMATS = ("lerobot", "gr00t", "openvla")
