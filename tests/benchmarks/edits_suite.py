"""The suite that `edits.py` locks: each folder under `copies/` holds one env's source files, and is one id."""

import dataclasses
import importlib
import importlib.util
import json
import sys
from functools import cache
from pathlib import Path

import gymnasium as gym


@cache
def load(folder, entry_point, modules):
    """The env's class from the copied files. They keep their modules' names, so that they import each other."""
    originals = {name: importlib.import_module(name) for name in modules}
    try:
        for name in modules:
            spec = importlib.util.spec_from_file_location(name, Path(folder, f"{name}.py"))
            sys.modules[name] = importlib.util.module_from_spec(spec)
            # Compiled afresh: an edit may keep a file's size and time, and so its stale bytecode.
            exec(compile(Path(spec.origin).read_bytes(), spec.origin, "exec"), vars(sys.modules[name]))
        module, _, name = entry_point.partition(":")
        return getattr(sys.modules[module if module in modules else modules[-1]], name)
    finally:
        sys.modules.update(originals)


def spec_of(folder):
    copied = json.loads((folder / "copied.json").read_text("utf-8"))
    importlib.import_module(copied["suite"])
    original = gym.spec(copied["id"])

    def make(**kwargs):
        return load(folder, original.entry_point, tuple(copied["modules"]))(**kwargs)

    return dataclasses.replace(
        original, id=f"copy/{folder.name}-v0", entry_point=make, vector_entry_point=None, disable_env_checker=True
    )


def register():
    for folder in sorted(Path(__file__).with_name("copies").iterdir()):
        spec = spec_of(folder)
        gym.registry[spec.id] = spec
