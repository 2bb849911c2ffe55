"""How many small edits of real envs' step code the lock catches. Usage: edits.py [EDITS_PER_ENV [SEED [ID...]]]

It needs Linux, and the suites in `ENVS`. Each env is locked once. Each edit is then drawn at random from all that
`edits_source.py` can make, and is checked in a process of its own.
"""

import contextlib
import functools
import importlib
import multiprocessing
import random
import signal
import sys
import warnings
from collections import Counter
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

sys.path.append(str(Path(__file__).parents[1]))

import edits_behaviour
import edits_source
import gymnasium as gym
from studies import findings_against, locked

ENVS = {
    "gymnasium": [
        *("CartPole-v1", "MountainCar-v0", "MountainCarContinuous-v0", "Pendulum-v1", "Acrobot-v1"),
        *("Blackjack-v1", "CliffWalking-v1", "Taxi-v4", "LunarLander-v3", "LunarLanderContinuous-v3"),
        *("BipedalWalker-v3", "Ant-v5", "HalfCheetah-v5", "Hopper-v5", "Humanoid-v5", "InvertedDoublePendulum-v5"),
        *("Reacher-v5", "Walker2d-v5"),
    ],
    "minigrid": [
        *("MiniGrid-DoorKey-5x5-v0", "MiniGrid-Dynamic-Obstacles-6x6-v0", "MiniGrid-GoToDoor-5x5-v0"),
        *("MiniGrid-PutNear-6x6-N2-v0", "BabyAI-PickupDist-v0"),
    ],
    "mo_gymnasium": [
        *("mo-mountaincar-v0", "four-room-v0", "resource-gathering-v0", "breakable-bottles-v0", "deep-sea-treasure-v0"),
        "water-reservoir-v0",
    ],
    "gym_anytrading": ["stocks-v0"],
}
AIM = 0.97
HANG_SECONDS = 5  # of processor time in one step
FORK = multiprocessing.get_context("fork")


class Watchdog(gym.Wrapper):
    """Ends the process where an edit makes a step loop for ever."""

    @staticmethod
    def wind():
        signal.setitimer(signal.ITIMER_VIRTUAL, HANG_SECONDS)

    def reset(self, **arguments):
        self.wind()
        return super().reset(**arguments)

    def step(self, action):
        self.wind()
        return super().step(action)


def try_out(edit, make, episodes, env, lock):
    """Whether an edit changes behaviour, and the rules that fire. None if it raises or hangs: any test shows that."""

    def work(results):
        with contextlib.suppress(Exception):
            edits_source.apply(edit)
            changes = edits_behaviour.differs(Watchdog(make()), episodes)
            findings = findings_against(lock, env, make, on_call=lambda _: Watchdog.wind())
            results.send((changes, {finding.rule for finding in findings}))

    results, sending = FORK.Pipe(duplex=False)
    (process := FORK.Process(target=work, args=[sending])).start()
    process.join()
    return results.recv() if results.poll() else None


def measure(suite, id, count, seed):
    """Counts the verdicts on one env's edits, and prints each that is wrong."""
    warnings.simplefilter("ignore")
    importlib.import_module(suite)
    make, counts = functools.partial(gym.make, id, disable_env_checker=True), Counter()
    env, lock = locked(make, id, suite, steps=2000, search=30_000)
    episodes = edits_behaviour.record(make(), env.reached.runs)
    assert not edits_behaviour.differs(make(), episodes), f"{id} does not repeat its episodes"
    functions = edits_source.step_functions(make(), lambda watched: edits_behaviour.differs(watched, episodes, 3000))
    edits = list(edits_source.every_edit(functions))
    random.Random(f"{seed} {id}").shuffle(edits)

    for edit in edits:
        if counts["changes"] == count:
            break
        if result := try_out(edit, make, episodes, env, lock):
            changes, rules = result
            is_caught = "changed" in rules
            counts.update({"changes": changes, "caught": changes and is_caught, "no effect seen": not changes})
            if changes and not is_caught:
                counts["missed, with a warning"] += "unverified-edit" in rules
                print(f"missed{', with a warning' * bool(rules)}: {id}, {edit.summary}", flush=True)
            elif is_caught and not changes:
                counts["reported all the same"] += 1
                print(f"reported, though the long runs saw no change: {id}, {edit.summary}", flush=True)
    for edit in (edit for path in sorted(dict(functions)) for edit in edits_source.refactorings(path)):
        _, rules = try_out(edit, make, [], env, lock)
        counts.update({"refactorings": 1, "refactorings reported": "changed" in rules})
        if "changed" in rules:
            print(f"false alarm: {id}, {edit.summary}", flush=True)
    print(f"{id}: {counts['caught']} of {counts['changes']}", flush=True)
    return counts


def main(count=20, seed=0, *ids):
    chosen = [(suite, id) for suite, of_suite in ENVS.items() for id in of_suite if id in ids or not ids]
    chosen += [tuple(id.split(":")) for id in ids if ":" in id]  # SUITE:ID, for any other env
    with ProcessPoolExecutor(mp_context=multiprocessing.get_context("spawn"), max_tasks_per_child=1) as pool:
        futures = [pool.submit(measure, suite, id, int(count), seed) for suite, id in chosen]
        counts = sum((future.result() for future in futures), Counter())
    share = counts["caught"] / counts["changes"]
    print(
        f"Caught {counts['caught']} of {counts['changes']} changes in {len(chosen)} envs ({share:.1%}; aim {AIM:.0%})."
    )
    print(f"Of the others, {counts['missed, with a warning']} got the warning unverified-edit.")
    print(f"Reported {counts['refactorings reported']} of {counts['refactorings']} refactorings.")
    print(f"Reported {counts['reported all the same']} of {counts['no effect seen']} edits with no effect seen.")
    return share >= AIM and not counts["refactorings reported"]


if __name__ == "__main__":
    sys.exit(not main(*sys.argv[1:]))
