"""Every generated file of a site, from its catalog."""

import json
from collections.abc import Iterator
from typing import Any

import jinja2

from envdoc.check.rules import RULES
from envdoc.model.catalog import Catalog
from envdoc.model.envs import Env
from envdoc.model.findings import Finding
from envdoc.model.tags import TAGS
from envdoc.render import coverage, datasets, family_page, gallery, overview
from envdoc.render.env_page import EnvPages
from envdoc.render.environment import BUILT_IN, fill
from envdoc.render.paths import RULES_PAGE, Paths

Page = tuple[str, str, dict[str, Any]]  # its folder, its template, and that template's values


def render(
    catalog: Catalog, findings: list[Finding], templates: jinja2.Environment, has_attr_list: bool
) -> dict[str, bytes]:
    """The content of each file, by its path relative to the docs folder."""
    env_pages = EnvPages(catalog, findings)
    paths = Paths(catalog, env_pages.relatives.families)
    suites = {
        suite.name: envs
        for suite in catalog.suites
        if (envs := [env for env in catalog.envs if env.suite == suite.name])
    }
    galleries = {name: gallery.of_suite(envs, env_pages.relatives) for name, envs in suites.items()}
    templates.globals |= {"catalog": catalog, "paths": paths, "suites": suites, "galleries": galleries}
    templates.globals |= {"overview": overview, "has_attr_list": has_attr_list}

    def pages() -> Iterator[Page]:
        yield "", "home.md", {}
        yield RULES_PAGE, "rules.md", {"rules": list(RULES.values())}
        if catalog.envs:
            yield from _across_envs(catalog.envs, findings)
        for suite in (suite for suite in catalog.suites if suite.name in suites):
            yield paths.suites[suite.name], "overview.md", {"envs": suites[suite.name], "suite": suite}
        for family in env_pages.relatives.families:
            statements = env_pages.false_statements(*family.members)
            yield paths.families[family.key], "family.md", family_page.context(family, statements)
        for env in catalog.envs:
            yield paths.envs[env.key], "env.md", env_pages.context(env)
        yield from datasets.pages(catalog, findings, paths)

    def texts() -> Iterator[tuple[str, str]]:
        yield from _beside_the_pages(catalog, paths, env_pages)
        for folder, template, values in pages():
            place = {"root": "../" * folder.count("/"), "here": folder}
            yield f"{folder}index.md", fill(templates, template, values | place)

    return {path: text.encode(errors="replace") for path, text in texts()}  # one at a time: bytes take less room


def _beside_the_pages(catalog: Catalog, paths: Paths, env_pages: EnvPages) -> Iterator[tuple[str, str]]:
    """The path and text of each file that is no page: styles, scripts and data."""
    for file in sorted((BUILT_IN / "assets").iterdir()):
        yield f"envs/assets/{file.name}", file.read_text("utf-8")
    yield "envs/catalog.json", catalog.to_json()
    yield "envs/catalog.schema.json", json.dumps(Catalog.model_json_schema(), indent=1) + "\n"
    if catalog.envs:
        yield from overview.scripts(catalog.envs, paths).items()
    yield from datasets.scripts(catalog, paths).items()
    for env in catalog.envs:
        for name, text in env_pages.files(env).items():
            yield paths.envs[env.key] + name, text


def _across_envs(envs: list[Env], findings: list[Finding]) -> Iterator[Page]:
    """The pages that are about all envs at once."""
    yield "envs/", "overview.md", {"envs": envs, "suite": None}
    yield "envs/gallery/", "gallery.md", {}
    yield "envs/summary/", "summary.md", overview.summary(envs)
    yield "envs/coverage/", "coverage.md", coverage.context(envs, findings)
    tagged = {tag: [env for env in envs if env.tag(tag).value] for tag in TAGS}
    yield "envs/tags/", "tags.md", {"tagged": tagged}
    for tag, members in tagged.items():
        undecided = sum(env.tag(tag).value is None for env in envs)
        yield f"envs/tags/{tag}/", "tag.md", {"tag": tag, "envs": members, "undecided": undecided}
