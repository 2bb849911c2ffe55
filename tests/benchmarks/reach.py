"""Counts the ids in which the search reaches a reward or an ending, beside random play. Usage: reach.py CATALOG ..."""

import sys
from fnmatch import fnmatch
from pathlib import Path

from envdoc.collect import saved

SMALL_SUITES = ("gymnasium.envs.classic_control", "gymnasium.envs.toy_text")


def main(paths):
    envs = [env for path in paths for env in saved.read(Path(path)).envs if env.status == "ok" and env.reached]
    print("| Ids | Reaches | Random play | With search |\n|---|---|--:|--:|")
    for glob in ("MiniGrid-*", "BabyAI-*"):
        chosen = [env for env in envs if fnmatch(env.id, glob)]
        at_random = sum(env.sample.rewards.stats.max[0] > 0 for env in chosen)
        searched = sum(env.reached.reward_max[0] > 0 for env in chosen)
        print(f"| {len(chosen)} `{glob}` | A positive reward | {at_random} | {searched} |")
    chosen = [env for env in envs if env.env_class.startswith(SMALL_SUITES)]
    at_random, searched = (
        sum(env.sample.terminated > 0 for env in chosen),
        sum(env.reached.terminates for env in chosen),
    )
    print(f"| {len(chosen)} of classic control and toy text | A termination | {at_random} | {searched} |")
    print("No termination in:", ", ".join(env.id for env in chosen if not env.reached.terminates))


if __name__ == "__main__":
    main(sys.argv[1:])
