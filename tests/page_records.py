"""Records for the tests of pages, which need no env and no process, and ways to read a page."""

import html
import re
from functools import cache

import markdown

from envdoc.model import catalog as catalogs
from envdoc.model.base import Failure, Location, Text
from envdoc.model.behaviour import Answer, Randomness, Rewards, Sample
from envdoc.model.catalog import Catalog, Suite
from envdoc.model.envs import Env, Registration
from envdoc.model.features import Feature, Space, Stats
from envdoc.render import templating
from envdoc.render.site import render

SEEN, NOT_SEEN = (Answer(value=value, origin="measured", reason="in 100 steps") for value in (True, False))


def spec(id, **fields):
    name, _, version = id.rpartition("-v")
    return Registration(id=id, name=name, version=int(version), **fields)


def text(markdown, **fields):
    return Text(markdown=markdown, location=Location(path="pond.py", line=10), **fields)


def working(id="Pond-v1", **fields):
    """A measured env with two numbers to observe and two actions."""
    seen = Stats(min=[-0.25, 1], max=[0.75, 3], mean=[0, 2], std=[1, 1])
    box = {"kind": "Box", "text": "Box(-5, 5, (2,), float32)"}
    choice = {"kind": "Discrete", "text": "Discrete(2)"}
    usual = {
        "suite": "pond",
        "spec": spec(id, max_episode_steps=50),
        "depth": "full",
        "observation_space": Space(**box, size=2),
        "action_space": Space(**choice, size=1),
        "features": [
            Feature(key="observation", **box, shape=[2], continuous=True, rows=2, low=[-5], high=[5], stats=seen),
            Feature(key="action", **choice, shape=[], continuous=False, low=[0], high=[1]),
        ],
        "sample": Sample(policy="random", seed=1, steps=100, rewards=Rewards(stats=Stats(min=[0], max=[1]), nonzero=9)),
        "randomness": Randomness(
            reproducible=SEEN, random_start=SEEN, random_step=NOT_SEEN, history_dependent=NOT_SEEN
        ),
    }
    return Env(**usual | fields)


def failing(id, **failure):
    cause = Failure(**{"cause": "ImportError: no ducks", "during": "make"} | failure)
    return Env(suite="pond", spec=spec(id), status="missing-dependency", failure=cause)


def catalog_of(*envs, **suite):
    suites = [
        Suite(**{"name": name, "target": name, "registered": [env.spec for env in envs if env.suite == name]} | suite)
        for name in dict.fromkeys(env.suite for env in envs)
    ]
    return Catalog(format=catalogs.FORMAT, version=catalogs.VERSION, suites=suites, envs=list(envs))


def site_of(*envs, findings=(), overrides=None, **suite):
    """Each generated file's text, by its path."""
    files = render(catalog_of(*envs, **suite), list(findings), _templates(overrides), has_attr_list=True)
    return {path: content.decode() for path, content in files.items()}


def as_html(page):
    """A page as MkDocs reads it, without its front matter."""
    return markdown.markdown(page.split("---\n", 2)[2], extensions=["attr_list", "fenced_code", "tables"])


def page_of(env, *others, **options):
    return as_html(site_of(env, *others, **options)[f"envs/{env.suite}/{env.id}/index.md"])


def words(markup):
    return " ".join(html.unescape(re.sub(r"</?(code|strong|a)\b[^>]*>|(<[^>]+>)", _gap, markup)).split())


def section(markup, heading):
    """The words under a heading of the second level."""
    return words(re.search(rf"<h2[^>]*>{heading}</h2>(.*?)(<h2|\Z)", markup, re.DOTALL)[1])


def _gap(tag):
    return " " if tag[2] else ""


@cache
def _templates(overrides):
    return templating.create(overrides)
