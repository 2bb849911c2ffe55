"""What the site's search needs from envdoc: the pages that an exact name leads to, and words that no page spells out.

A theme ranks pages by their words, and cannot tell "Ant-v2" from a page that has "ant" and "v2" in it.
"""

import re
from collections import Counter
from collections.abc import Iterable

from envdoc.model.catalog import Catalog
from envdoc.model.datasets import Dataset
from envdoc.model.envs import Env
from envdoc.plumbing import wording
from envdoc.render.explorer import data_script
from envdoc.render.folders import Folders
from envdoc.render.relatives import Relatives, short_name
from envdoc.views.summary import summary

MIN_GROUP = 3  # envs
MAX_WORDS = 400  # of one page, since every page loads the index
_SAY_NOTHING = {"env", "envs", "gym", "gymnasium"}


def names_script(catalog: Catalog, folders: Folders, relatives: Relatives) -> str:
    """The script that `assets/search.js` loads: each page as its folder, title, sentence and names, best first."""
    pages = []
    for env in sorted(catalog.envs, key=lambda env: (not relatives.is_current(env), env.status != "ok")):
        # A name without a version leads to the ids to use today, or to any where none works.
        names = [
            env.id,
            env.id.rpartition("/")[2],
            *([] if relatives.successor(env) else [env.spec.name, short_name(env)]),
        ]
        about = "It could not be run." if env.failure else summary(env) or ""
        pages.append([folders.envs[env.key], env.id, f"{env.suite}: {about}".rstrip(": "), sorted(set(names))])
    pages += [[folders.datasets[one.name], one.name, "A dataset", [one.name]] for one in catalog.datasets]
    for suite in {env.suite: None for env in catalog.envs}:
        pages.append([folders.suites[suite], suite, "All envs of this suite", [suite]])
    # A word such as "atari" leads to the overview, filtered to the envs whose code has it in its path.
    uses = Counter(word for env in catalog.envs if env.status == "ok" for word in _words_of_path(env))
    taken = {name.lower() for *_, names in pages for name in names}
    for word in sorted(word for word, count in uses.items() if count >= MIN_GROUP and word not in taken):
        pages.append([f"envs/?text={word}", f"Envs for “{word}”", "In the table that sorts and compares", [word]])
    return data_script("names", pages)


def words_of_env(env: Env) -> str:
    """The parts of its id and of the path to its code. That is what says "atari" or "mujoco"."""
    return " ".join(dict.fromkeys([*wording.id_parts(env.id).split(), env.suite, *_words_of_path(env)]))


def _words_of_path(env: Env) -> list[str]:
    words = map(str.lower, re.findall(r"[a-z]+\d[a-z]|[A-Z]?[a-z]{3,}", env.spec.entry_point or ""))
    return [word for word in dict.fromkeys(words) if word not in _SAY_NOTHING]


def names_of_features(dataset: Dataset) -> list[str]:
    """The keys of its features and the names of their dimensions."""
    names = (label.name for feature in dataset.features for label in feature.labels.values())
    return list(dict.fromkeys([*(feature.key for feature in dataset.features), *names]))


def endings_of(names: Iterable[str]) -> str:
    """Each name from each of its words on, since search matches only a word's start: `a_b.c`, `b.c` and `c`."""
    found = (name[start.start() :] for name in names for start in re.finditer(r"(?<![^\W_])[^\W\d_]", name))
    return " ".join(list(dict.fromkeys(found))[:MAX_WORDS])
