"""How many one-token edits of real envs' step code the lock catches. Usage: edits.py [EDITS_PER_ENV [SEED]]

It needs minigrid and mo-gymnasium. Each edit gets its own copy of an env; all are locked, then edited, then checked.
"""

import ast
import importlib
import inspect
import json
import random
import shutil
import subprocess
import sys
import tempfile
import warnings
from dataclasses import dataclass
from pathlib import Path

import edits_behaviour
import edits_suite
import gymnasium as gym

from envdoc.study import reach
from envdoc.study.source import live, syntax

ENVS = {
    "gymnasium": [
        *("CartPole-v1", "MountainCar-v0", "MountainCarContinuous-v0", "Pendulum-v1", "Acrobot-v1"),
        *("Blackjack-v1", "CliffWalking-v1"),
    ],
    "minigrid": ["MiniGrid-DoorKey-5x5-v0", "MiniGrid-Dynamic-Obstacles-6x6-v0", "MiniGrid-GoToDoor-5x5-v0"],
    "mo_gymnasium": ["mo-mountaincar-v0", "four-room-v0", "resource-gathering-v0", "breakable-bottles-v0"],
}
AIM = 0.9
NEAR_MISSES = {ast.Lt: ast.LtE, ast.LtE: ast.Lt, ast.Gt: ast.GtE, ast.GtE: ast.Gt, ast.Eq: ast.NotEq, ast.NotEq: ast.Eq}


@dataclass
class Edit:
    id: str
    file: Path  # the copy
    text: bytes  # all of it, edited
    summary: str
    is_refactoring: bool = False
    shows_after: int | None = None  # steps of the long runs

    @property
    def copy_id(self):
        return f"copy/{self.file.parent.name}-v0"


def edited(node):
    """A constant or a comparison as a slip would leave it. None for any other node."""
    match node:
        case ast.Constant(bool(value)):
            return repr(not value)
        case ast.Constant(int(value)):
            return repr(value + 1)
        case ast.Constant(float(value)):
            return repr(float(f"{value * 1.1:.6g}") or 0.1)
        case ast.Compare(left, [sign], right) if type(sign) in NEAR_MISSES:
            return ast.unparse(ast.Compare(left, [NEAR_MISSES[type(sign)]()], right))
    return None


def modules_of(env):
    """The modules of an env's classes, those of its bases first."""
    return list(dict.fromkeys(base.__module__ for base in reversed(live.own_bases(type(env.unwrapped)))))


def sites(env):
    """Each constant and comparison of the step code, with its module."""
    found = {
        node: function.module
        for function in reach.watched_code(env)
        for statement in reach.behaviour(function.node.body)
        for node in syntax.nodes(statement)
        if edited(node) and function.module in modules_of(env)
    }
    return sorted(found.items(), key=lambda site: (site[1], site[0].lineno, site[0].col_offset, ast.dump(site[0])))


def copy(folder, suite, id, env):
    folder.mkdir(parents=True)
    for module in modules_of(env):
        shutil.copy(inspect.getfile(sys.modules[module]), folder / f"{module}.py")
    (folder / "copied.json").write_text(json.dumps({"suite": suite, "id": id, "modules": modules_of(env)}))


def one_token(id, file, node):
    lines = file.read_bytes().splitlines(keepends=True)
    before = b"".join(lines[: node.lineno - 1]) + lines[node.lineno - 1][: node.col_offset]
    after = lines[node.end_lineno - 1][node.end_col_offset :] + b"".join(lines[node.end_lineno :])
    place = f"{file.stem.rpartition('.')[2]}.py:{node.lineno}"
    summary = f"{place}: {ast.unparse(node)} -> {edited(node)}, in `{lines[node.lineno - 1].decode().strip()}`"
    return Edit(id, file, before + edited(node).encode() + after, summary)


def refactoring(id, file):
    """Every line moves, the comments go, and each `a < b` becomes `b > a`."""
    tree = ast.parse(file.read_bytes())
    for node in ast.walk(tree):
        if isinstance(node, ast.Compare) and [type(sign) for sign in node.ops] == [ast.Lt]:
            node.left, node.ops, node.comparators = node.comparators[0], [ast.Gt()], [node.left]
    return Edit(id, file, ast.unparse(tree).encode(), "a refactoring", is_refactoring=True)


def try_out(edit, episodes):
    """Plays the edited copy beside the original's episodes. False if it raises, which any test would catch."""
    original = edit.file.read_bytes()
    edit.file.write_bytes(edit.text)
    try:
        edit.shows_after = edits_behaviour.first_difference(gym.make(edits_suite.spec_of(edit.file.parent)), episodes)
    except Exception:
        return False
    finally:
        edit.file.write_bytes(original)
    return True


def edits_of(suite, id, count, seed, copies):
    importlib.import_module(suite)
    env = gym.make(id, disable_env_checker=True)
    episodes, candidates = list(edits_behaviour.record(env)), sites(env)
    random.Random(f"{seed} {id}").shuffle(candidates)
    name, edits = "".join(filter(str.isalnum, id)), []
    for index, (node, module) in enumerate(candidates):
        if len(edits) == count:
            break
        folder = copies / f"{name}_{index}"
        copy(folder, suite, id, env)
        edit = one_token(id, folder / f"{module}.py", node)
        if try_out(edit, episodes):
            edits.append(edit)
        else:
            shutil.rmtree(folder)
    copy(copies / name, suite, id, env)
    return [*edits, refactoring(id, copies / name / f"{modules_of(env)[-1]}.py")]


def envdoc(project, *arguments):
    done = subprocess.run([sys.executable, "-m", "envdoc", *arguments], cwd=project, capture_output=True, text=True)
    if done.returncode not in (0, 1):
        sys.exit(f"envdoc {arguments[0]} failed:\n{done.stderr[-2000:]}")
    return done.stdout


def reported_ids(project, edits):
    shutil.copy(edits_suite.__file__, project)
    (project / "envdoc.toml").write_text('suites = ["edits_suite:register"]\ninclude = ["copy/*"]\n')
    envdoc(project, "lock")
    for edit in edits:
        edit.file.write_bytes(edit.text)
    findings = json.loads(envdoc(project, "check", "--format", "json"))
    return {finding["subject"] for finding in findings if finding["rule"] == "changed"}


def report(edits, reported):
    """Prints the figures, and returns whether they meet the aim."""
    changes = [edit for edit in edits if edit.shows_after is not None]
    missed = [edit for edit in changes if edit.copy_id not in reported]
    harmless = [edit for edit in edits if edit.shows_after is None]
    alarms = [edit for edit in harmless if edit.copy_id in reported]
    for edit in missed:
        print(f"missed: {edit.id}, {edit.summary}; it shows after {edit.shows_after:,} steps")
    for edit in alarms:
        print(f"reported, though the long runs saw no change: {edit.id}, {edit.summary}")
    caught = len(changes) - len(missed)
    print(
        f"Caught {caught} of {len(changes)} edits that change behaviour ({caught / len(changes):.0%}; aim {AIM:.0%})."
    )
    for kind, is_refactoring in (("refactorings", True), ("edits in which the long runs saw no change", False)):
        total, raised = ([edit.is_refactoring for edit in group].count(is_refactoring) for group in (harmless, alarms))
        print(f"Reported {raised} of {total} {kind}.")
    return caught >= AIM * len(changes) and not any(edit.is_refactoring for edit in alarms)


def main(count=5, seed=0):
    warnings.simplefilter("ignore")
    with tempfile.TemporaryDirectory() as folder:
        project = Path(folder)
        chosen = [(suite, id) for suite, ids in ENVS.items() for id in ids]
        edits = [edit for suite, id in chosen for edit in edits_of(suite, id, count, seed, project / "copies")]
        return report(edits, reported_ids(project, edits))


if __name__ == "__main__":
    sys.exit(not main(*map(int, sys.argv[1:])))
