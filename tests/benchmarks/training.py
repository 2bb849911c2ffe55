"""Prints each id's learned score, and training's share of its study. Usage: training.py full|deep [ID ...]

With no id, it studies all of Gymnasium's that work. Times are those of one core.
"""

import multiprocessing
import os
import sys
import time
from functools import partial
from unittest import mock

import gymnasium as gym

from envdoc.model.envs import Registration
from envdoc.model.jobs import Study
from envdoc.study import jobs
from envdoc.study.draft import Draft
from envdoc.study.scoring.training import Training
from envdoc.views import scores


def study(depth, id):
    """The learned score, the seconds of training and those of the whole study. None for an id that cannot be made."""
    try:
        gym.make(id).close()
    except Exception:
        return None
    train, training = Training.run, []

    def timed(*arguments):
        start = time.process_time()
        trained = train(*arguments)
        training.append(time.process_time() - start)
        return trained

    spec = Registration(id=id, name=id, reward_threshold=gym.spec(id).reward_threshold)
    draft, start = Draft(suite="gymnasium", spec=spec, depth=depth), time.process_time()
    with mock.patch.object(Training, "run", timed):
        jobs.run(Study().at_depth(depth), partial(gym.make, id), draft)
    return scores.cell(scores.of(draft, "learned")), sum(training), time.process_time() - start


def main(depth, *ids):
    ids, results = ids or list(gym.registry), []
    print("| Id | Learned | Threshold | Training (s) | Study (s) |\n|---|--:|--:|--:|--:|")
    with multiprocessing.get_context("spawn").Pool(maxtasksperchild=1) as pool:
        for id, result in zip(ids, pool.imap(partial(study, depth), ids), strict=True):
            if result:
                results.append(result)
                learned, training, whole = result
                print(
                    f"| {id} | {learned} | {gym.spec(id).reward_threshold} | {training:.1f} | {whole:.1f} |", flush=True
                )
    training, whole = (sum(result[at] for result in results) for at in (1, 2))
    print(f"Training took {training:.0f} s of {whole:.0f} s: a share of {training / whole:.2f}.")


if __name__ == "__main__":
    os.environ |= dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS"), "1")  # as in envdoc's workers
    main(*sys.argv[1:])
