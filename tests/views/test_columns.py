import pytest
from helpers import REPOSITORY
from views.records import box, dead, discrete, env, sample

from envdoc.model.features import Stats
from envdoc.model.runs import Ending, Reached
from envdoc.views.env_columns import ENV_COLUMNS


def test_the_reference_says_what_the_columns_say():
    page = (REPOSITORY / "site/docs/reference/columns.md").read_text("utf-8")
    rows = [
        f"| `{column.key}`{'' if column.listed else ' †'} | {column.heading} | {column.kind} | {column.meaning} |"
        for column in ENV_COLUMNS.values()
    ]
    table = "\n".join(["|---|---|---|---|", *rows, "", ""])
    assert table in page, f"The page's table should be:\n{table}"


@pytest.mark.parametrize(
    ("space", "kind"),
    [
        (discrete(4), "discrete"),
        (box(128, dtype="uint8"), "vector"),
        (box(5, 5), "vector"),
        (box(4, 128, dtype="uint8"), "vector"),
        (box(7, 7, 3, dtype="uint8"), "image"),
        (box(3, 64, 64, layout="channel"), "image"),
        (box(84, 84, dtype="uint8"), "image"),
        (box(8, 84, 84, dtype="uint8"), "image"),
        (box(3, within="Graph"), "other"),
        ({"kind": "Text", "text": "Text(1, 9)"}, "text"),
        ({"kind": "Mission", "text": "Mission", "dtype": "str"}, "text"),
        ({"kind": "Board", "text": "Board"}, "other"),
    ],
)
def test_kinds_of_observation(space, kind):
    assert ENV_COLUMNS["obs_kinds"].get(env("A-v0", space)) == [kind]


def test_rewards_and_endings_cover_the_search_and_fall_back_on_the_sample():
    keys = ("reward_min", "reward_max", "best_return", "terminates", "reward_terms")
    sampled = env("A-v0", sample=sample(0, 1, returns=Stats(mean=[2], max=[3])))
    ending = Ending(terminated=True, truncated=False, fewest_steps=1, most_steps=1)
    reached = Reached(reward_min=[-1], reward_max=[9], best_return=12, endings=[ending], terms={"a": 1, "b": -0.5})
    searched = sampled.model_copy(update={"reached": reached})
    assert [ENV_COLUMNS[key].get(sampled) for key in keys] == [0, 1, 3, None, None]
    assert [ENV_COLUMNS[key].text(searched) for key in keys] == ["-1", "9", "12", "yes", "1 × a - 0.5 × b"]


def test_every_column_reads_an_id_that_cannot_be_made():
    known = {key for key, column in ENV_COLUMNS.items() if column.get(dead("A-v0")) not in (None, [], False)}
    assert known == {"id", "suite", "status", "error"}
    assert all(isinstance(column.text(dead("A-v0")), str) for column in ENV_COLUMNS.values())
