"""How many falsified numbers the rules catch: `python tests/benchmarks/falsified.py [--missed] CATALOG...`.

It changes one number of a real docstring at a time, and looks for a new finding. The numbers are chosen without
envdoc's readers: one counts as checkable if it equals something that the catalog holds on its section's subject.
So a number that equals such a thing by chance counts too, and is missed.
"""

import argparse
import math
import re
from collections import Counter, defaultdict
from pathlib import Path

from envdoc.check import statements
from envdoc.collect import saved
from envdoc.config import Project

NUMBER = re.compile(r"(?<![\w.^{<>/\\-])[-+]?\d+(?:\.\d+)?(?:e-?\d+)?(?![A-Za-z_]{2}|\w*/|\.\d|[:.)] [\w+-])")
CELLS_PER_DOCSTRING = 4  # or the long tables, which are easy, would swamp the rest
SUBJECTS = {"space": "observation|action", "reward": "reward", "start": "start", "limit": "end|terminat|truncat"}


def numbers_in(text):
    return {float(found) for found in re.findall(r"-?\d+(?:\.\d+)?(?:e-?\d+)?", text or "")}


def space_numbers(env, heading):
    leaves = env.leaves("action" if "action" in heading else "observation")
    sizes = [size for leaf in leaves for size in (*(leaf.shape or []), len(leaf.values)) if size]
    return {*sizes, *(bound for leaf in leaves for bound in (*leaf.low, *leaf.high)), len(leaves) > 1 and len(leaves)}


def reward_numbers(env):
    if not (reached := env.reached):
        return set()
    values = [amount for value in reached.values for amount in value.value]
    last = [amount for end in reached.endings if end.reward_min == end.reward_max for amount in end.reward_min]
    components = [len(reached.reward_min)] if len(reached.reward_min) > 1 else []
    return {*values, *last, *reached.reward_min, *reached.reward_max, *components, env.spec.reward_threshold}


def is_end_of_a_start(env, value):
    for seen in env.starts.features.values() if env.starts else []:
        for low, high in zip(seen.min, seen.max, strict=True):
            if None not in (low, high) and min(abs(value - low), abs(value - high)) <= (high - low) / 10:
                return True
    return False


def kind_of(env, value, heading, line):
    """What the number states, if the catalog holds that very number for it."""
    named = (source for name, source in env.arguments.items() if re.search(rf"`{name}\b|\b{name}=", line))
    states_a_default = "default" in line.lower() or line.lstrip().startswith(("|", "*"))
    if states_a_default and "make(" not in line and any(value in numbers_in(source) for source in named):
        return "default"
    if re.search(r"\bdt\b|Hz", line) and env.dt and any(math.isclose(value, x) for x in (env.dt, 1 / env.dt)):
        return "dt"
    subject = next((kind for kind, words in SUBJECTS.items() if re.search(words, heading)), None)
    holds = {
        "space": lambda: value in space_numbers(env, heading) - {False} or (value == 0 and "Box" in line),
        "reward": lambda: value in reward_numbers(env),
        "start": lambda: is_end_of_a_start(env, value),
        "limit": lambda: env.limit and value == env.limit.steps,
    }
    return subject if subject and holds[subject]() else None


def checkable(markdown, envs):
    """Each checkable number: its kind, its line and its match there."""
    heading, header, cells = "", [], []
    for at, line in enumerate(markdown.split("\n")):
        if found := re.match(r"\s*(#{2,3}) (.*)", line):
            is_subsection = found[1] == "###" and not re.search("|".join(SUBJECTS.values()), found[2].lower())
            heading = heading if is_subsection and "version" not in found[2].lower() else found[2].lower()
            continue
        is_row = line.lstrip().startswith("|")
        header = (header or line.lower().split("|")) if is_row else []
        for number in NUMBER.finditer(re.sub(r"\(http[^)]*\)", lambda link: " " * len(link[0]), line)):
            column = "".join(header[line.count("|", 0, number.start()) :][:1])
            if "version" in heading or (is_row and not re.search("min|max|default", column)):
                continue
            kind = next(filter(None, (kind_of(env, float(number[0]), heading, line) for env in envs)), None)
            if kind == "space" and is_row:
                cells.append(("bound in a table", at, number))
            elif kind:
                yield kind, at, number
    yield from cells[:: math.ceil(len(cells) / CELLS_PER_DOCSTRING) or 1]


def falsified(number):
    """Another number of the same form: a whole one grows by half and one more, any other is halved."""
    if not number.lstrip("+-").isdigit():
        return f"{float(number) / 2 or 0.5:g}"
    size = abs(int(number))
    return f"{number.rstrip('0123456789')}{size + size // 2 + 1}"


def findings(catalog, envs, markdown):
    changed = [
        env.model_copy(update={"docstring": env.docstring.model_copy(update={"markdown": markdown})}) for env in envs
    ]
    claims = statements.judge(catalog.model_copy(update={"envs": changed}), Project(root=Path()))
    return {(finding.subject, finding.key) for judged in claims for finding in judged.findings()}


def trials(catalog):
    """For each falsified number: its kind, whether it was caught, and where it stands."""
    sharers = defaultdict(list)
    for env in catalog.envs:
        if env.docstring and env.status == "ok":
            sharers[env.docstring.markdown].append(env)
    for markdown, envs in sharers.items():
        before, lines = findings(catalog, envs, markdown), markdown.split("\n")
        for kind, at, number in checkable(markdown, envs):
            line = lines[at][: number.start()] + falsified(number[0]) + lines[at][number.end() :]
            caught = bool(findings(catalog, envs, "\n".join([*lines[:at], line, *lines[at + 1 :]])) - before)
            context = f"{lines[at][max(number.start() - 70, 0) : number.start()]}«{number[0]}»"
            yield kind, caught, f"{envs[0].id}: {context}{lines[at][number.end() :][:40]}"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("catalogs", nargs="+", type=Path)
    parser.add_argument("--missed", action="store_true", help="list the numbers that were missed")
    arguments = parser.parse_args()
    tried, caught = Counter(), Counter()
    for path in arguments.catalogs:
        catalog = saved.read(path)
        for kind, was_caught, place in trials(catalog):
            rows = [(0, catalog.suites[0].name), (1, kind), (2, "all")]
            tried.update(rows)
            caught.update(rows if was_caught else [])
            if arguments.missed and not was_caught:
                print(f"missed {kind} in {place}")
    for row in sorted(tried):
        print(f"{row[1]:20} {caught[row]:4} of {tried[row]:4}  {caught[row] / tried[row]:.0%}")


if __name__ == "__main__":
    main()
