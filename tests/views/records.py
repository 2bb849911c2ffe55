"""Records of envs, written out so that tests of tables need no probing."""

from envdoc.collect import tags
from envdoc.model import catalog as catalogs
from envdoc.model.base import Failure, Text
from envdoc.model.behaviour import Answer, Limit, Randomness, Rewards, Sample
from envdoc.model.catalog import Catalog, Suite
from envdoc.model.envs import Env, Registration
from envdoc.model.features import Feature, Space, Stats


def box(*shape, dtype="float32", **fields):
    text = f"Box(≥-1, 1, {shape}, {dtype})"
    return {
        "kind": "Box",
        "text": text,
        "shape": shape,
        "dtype": dtype,
        "continuous": True,
        "low": [-1],
        "high": [1],
    } | fields


def discrete(n):
    return {"kind": "Discrete", "text": f"Discrete({n})", "shape": [], "continuous": False, "low": [0], "high": [n - 1]}


def sample(least, most, **fields):
    rewards = Rewards(stats=Stats(min=[least], max=[most]), nonzero=1)
    return Sample(policy="random", seed=0, steps=100, rewards=rewards, **fields)


def randomness(start=False, step=False, reproducible=True):
    values = {"random_start": start, "random_step": step, "reproducible": reproducible, "history_dependent": False}
    return Randomness(**{name: Answer(value=value, origin="measured") for name, value in values.items()})


def env(id, observation=None, action=None, *, suite="zoo", about=None, spec=(), **fields):
    parts = [Feature(key="observation", **observation or box(2)), Feature(key="action", **action or discrete(2))]
    made = Env(
        suite=suite,
        spec=Registration(id=id, name=id.rpartition("-")[0], **dict(spec)),
        features=parts,
        docstring=about and Text(markdown=about),
        **{f"{part.key}_space": Space(kind=part.kind, text=part.text, size=part.size) for part in parts},
        **fields,
    )
    return made.model_copy(update={"tags": tags.derive(made)})


def dead(id, suite="zoo"):
    failure = Failure(cause="ImportError: gone", during="make")
    return Env(suite=suite, spec=Registration(id=id, name=id), status="missing-dependency", failure=failure)


def limit(steps, shortest=None):
    return Limit(steps=steps, shortest=shortest, origin="declared", source="spec")


def catalog(*envs):
    names = dict.fromkeys(one.suite for one in envs)
    suites = [Suite(name=name, target=name, registered=[e.spec for e in envs if e.suite == name]) for name in names]
    return Catalog(format=catalogs.FORMAT, version=catalogs.VERSION, suites=suites, envs=list(envs))
