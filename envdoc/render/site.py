"""Every generated file of a site, from its catalog."""

import json
from typing import Any

import jinja2

from envdoc.model.catalog import Catalog
from envdoc.model.findings import Finding
from envdoc.model.tags import TAGS
from envdoc.render import overview
from envdoc.render.env_page import EnvPages
from envdoc.render.environment import BUILT_IN, fill
from envdoc.render.paths import Paths
from envdoc.views.fit import fit


def render(
    catalog: Catalog, findings: list[Finding], templates: jinja2.Environment, has_attr_list: bool
) -> dict[str, bytes]:
    """The content of each file, by its path relative to the docs folder."""
    paths = Paths(catalog)
    suites = {
        suite.name: envs
        for suite in catalog.suites
        if (envs := [env for env in catalog.envs if env.suite == suite.name])
    }
    templates.globals |= {"catalog": catalog, "paths": paths, "suites": suites, "has_attr_list": has_attr_list}
    texts = {f"envs/assets/{file.name}": file.read_text("utf-8") for file in sorted((BUILT_IN / "assets").iterdir())}
    texts["envs/catalog.json"] = catalog.to_json()
    texts["envs/catalog.schema.json"] = json.dumps(Catalog.model_json_schema(), indent=1) + "\n"

    def add(folder: str, template: str, **values: Any) -> None:
        texts[f"{folder}index.md"] = fill(
            templates, template, values | {"root": "../" * folder.count("/"), "here": folder}
        )

    add("", "home.md")
    if envs := catalog.envs:
        texts |= overview.scripts(envs, paths)
        add("envs/", "overview.md", envs=envs, suite=None)
        add("envs/gallery/", "gallery.md")
        add("envs/summary/", "summary.md", **overview.summary(envs))
        add("envs/coverage/", "coverage.md", **overview.coverage(envs, findings))
        tagged = {tag: [env for env in envs if env.tag(tag).value] for tag in TAGS}
        add("envs/tags/", "tags.md", tagged=tagged)
        for tag, members in tagged.items():
            add(
                f"envs/tags/{tag}/",
                "tag.md",
                tag=tag,
                envs=members,
                undecided=sum(env.tag(tag).value is None for env in envs),
            )
        for suite in (suite for suite in catalog.suites if suite.name in suites):
            add(paths.suites[suite.name], "overview.md", envs=suites[suite.name], suite=suite)
        env_pages = EnvPages(catalog, findings)
        for env in envs:
            add(paths.envs[env.key], "env.md", **env_pages.context(env))
    if catalog.datasets:
        add("datasets/", "datasets.md")
    for dataset in catalog.datasets:
        paired = catalog.find(dataset.env) if dataset.env else None
        about = [
            finding
            for finding in findings
            if (finding.suite, finding.subject) == (None, dataset.name) and finding.rule != "unreadable"
        ]
        add(
            paths.datasets[dataset.name],
            "dataset.md",
            dataset=dataset,
            findings=about,
            env=paired,
            fit=fit(dataset, paired) if paired else [],
        )
    return {path: text.encode(errors="replace") for path, text in texts.items()}
