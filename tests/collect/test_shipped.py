"""What envdoc knows of well-known suites reaches any project's pages, and never its gate."""

import tomllib

import gymnasium as gym
import pytest
from helpers import REPOSITORY, needs
from page_records import words

from envdoc.written import notes

ale_py = pytest.importorskip("ale_py")
PONG = ("--suite", "ale_py", "--depth", "spec")


def test_pongs_page_explains_the_game_and_its_terms_and_names_its_ram(folder):
    folder.run("build", "--no-html", "--no-previews", *PONG, "--include", "ALE/Pong-v5")
    page = words(folder.read("site/docs/envs/ale_py/ALE-Pong-v5/index.md"))
    expected = ["move the right paddle", "Sticky actions: on each frame, with probability 0.25", "ball_x", "AtariARI"]
    assert [part for part in [*expected, "14.6 is published"] if part not in page] == []
    assert str(REPOSITORY) not in folder.read("site/docs/envs/catalog.json")


def test_a_variants_names_hold_for_its_kwargs_and_scores_only_for_the_id_itself(folder):
    def names_and_scores(*flags):
        rows, scores = (folder.json("show", "ALE/Pong-v5", *PONG, *flags, part) for part in ("--dims", "--scores"))
        return {row["index"]: row["name"] for row in rows if row["feature"] == "observation"}.get(49), bool(scores)

    assert names_and_scores() == (None, True)
    assert names_and_scores("--kwarg", "obs_type=ram") == ("ball_x", False)


def test_the_gate_takes_none_of_it_for_docs(folder):
    chosen = ("--suite", "gymnasium", "--depth", "spec", "--include", "Hopper-v4")
    assert folder.json("show", "Hopper-v4", *chosen[:4], "--scores")
    assert folder.findings(*chosen) == [("undocumented", "Hopper-v4")]
    folder.run("lock", *PONG, "--include", "ALE/Pong-v5")
    assert "@ram" not in folder.read("envdoc.lock")


@needs("ale-py", "0.12")
def test_every_shipped_note_and_every_game_fits_the_registry():
    ids = list(gym.registry)
    for note in notes.shipped(["ale_py", "gymnasium"]):
        assert any(note.covers(note.front.suite, id) for id in ids), note.location
        allowed = {"ids", "suite", "names", "variants", "scores", "score_defaults"}
        assert note.front.model_fields_set <= allowed, note.location
    games = tomllib.loads((REPOSITORY / "envdoc/study/adapters/atari_games.toml").read_text("utf-8"))
    assert set(games) == {spec.kwargs["game"] for spec in gym.registry.values() if "ale_py" in str(spec.entry_point)}
