"""`list` and `diff`, on a saved catalog."""

import io
import json

import pandas
import pytest
from views.records import box, catalog, dead, discrete, env, limit, randomness, sample

FIRM = env("Lake-v1", discrete(16), made_with={"slippery": "False"}, randomness=randomness(), variant="firm")
ENVS = [
    env("Big_50%-v0", box(100), limit=limit(500), sample=sample(-1.5, 2), about="A [b] & c costs $5."),
    dead("Gone-v0"),
    env(
        "Lake-v1", discrete(16), defaults={"slippery": "True"}, randomness=randomness(step=True), limit=limit(100),
        variants={"firm": FIRM},
    ),
]  # fmt: skip


@pytest.fixture
def run(folder):
    """Gives what a command prints of the catalog `zoo.json`."""
    folder.write("zoo.json", catalog(*ENVS).to_json())
    return lambda command, status=0: folder.run(*command.split(), "--catalog", "zoo.json", status=status).stdout


def test_columns_come_alone_in_their_order_whatever_sorts_them(run):
    rows = json.loads(run("list --columns max_steps,id,id --sort observation_space --format json"))
    assert [list(row.items()) for row in rows] == [
        [("max_steps", 100), ("id", "Lake-v1")],
        [("max_steps", 500), ("id", "Big_50%-v0")],
        [("max_steps", None), ("id", "Gone-v0")],
    ]


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        ("--columns id,max_step", "Did you mean max_steps?"),
        ("--columns ,", "needs at least one column"),
        ("--pivot status --columns id", "'id' is not a column"),
    ],
)
@pytest.mark.usefixtures("run")
def test_a_wrong_column_is_named(folder, flags, message):
    assert message in folder.refuse("list", *flags.split(), "--catalog", "zoo.json")


def test_a_table_for_a_paper(run):
    assert run("list --include Big* --columns id,max_steps,reward_range,summary --format latex").splitlines() == [
        r"% Needs \usepackage{booktabs}",
        r"\begin{tabular}{lrlp{0.4\linewidth}}",
        r"\toprule",
        r"Id & Time limit & Reward range & Summary \\",
        r"\midrule",
        r"Big\_50\%-v0 & 500 & $-$1.5 to 2 (reached) & A {[}b{]} \& c costs \$5. \\",
        r"\bottomrule",
        r"\end{tabular}",
    ]


def test_chosen_columns_are_words_in_markdown_and_values_in_csv(run):
    assert run("list --include Lake-v1 --variants --columns id,random_step --format markdown").splitlines() == [
        "| Id | Random step |",
        "|---|---|",
        "| Lake-v1 | yes |",
        "| Lake-v1@firm | not seen |",
    ]
    frame = pandas.read_csv(io.StringIO(run("list --include Big* --columns reward_range,reward_basis --format csv")))
    assert frame.to_dict("records") == [{"reward_range_min": -1.5, "reward_range_max": 2, "reward_basis": "reached"}]


@pytest.mark.parametrize(
    ("flags", "ids"),
    [
        ("--include Lake*", ["Lake-v1"]),
        ("--include *@firm --include Gone-v0", ["Gone-v0", "Lake-v1@firm"]),
        ("--include Lake* --variants --exclude *@firm", ["Lake-v1"]),
    ],
)
def test_globs_choose_variants(run, flags, ids):
    assert [row["id"] for row in json.loads(run(f"list {flags} --format json"))] == ids


def test_groups_by_a_list_include_variants(run):
    groups = json.loads(run("list --variants --pivot obs_kinds --columns obs_kinds,count --sort=-count --format json"))
    assert [tuple(group.values()) for group in groups] == [(["discrete"], 2), (["vector"], 1), (None, 1)]


def test_diff_names_variants(run, folder):
    lines = json.loads(run("diff Lake-v1 Lake-v1@firm --format json", status=1))
    (line,) = (line for line in lines if "slippery" in line["fact"])
    assert (line["subject"], line["a"], line["b"]) == ("Lake-v1 → Lake-v1@firm", "True", "False")

    changed = ENVS[2].model_copy(update={"variants": {"firm": FIRM.model_copy(update={"dt": 2})}})
    folder.write("new.json", catalog(*ENVS[:2], changed).to_json())
    _, row = run("diff zoo.json new.json", status=1).splitlines()
    assert row.split() == ["Lake-v1@firm", "dt", "absent", "2"]


def test_a_setting_has_one_name_where_only_one_side_takes_it_as_an_argument(run, folder):
    settings = {"weight": "1.0", "noise": "0.1"}
    own = env("Own-v0", defaults=settings, simulator=settings)
    folder.write("zoo.json", catalog(own, env("Heir-v0", simulator=settings | {"noise": "0.2"})).to_json())
    lines = json.loads(run("diff Own-v0 Heir-v0 --format json", status=1))
    assert [(line["fact"], line["a"], line["b"]) for line in lines] == [("argument noise", "0.1", "0.2")]


def test_ids_start_in_natural_order_and_numbers_sort_as_numbers(folder, catalog_file):
    counters = ("--catalog", catalog_file, "--include", "sub/Counter*", "--include", "sub/Endless*")
    assert list(folder.rows(*counters))[:3] == ["sub/Counter-v0", "sub/Counter-v2", "sub/Counter-v10"]
    assert [row["max_steps"] for row in folder.json("list", *counters, "--sort", "-max_steps")] == [30, 10, 9, None]


def test_can_and_pivot(folder, catalog_file):
    walks = ("--catalog", catalog_file, "--include", "walk/*")
    left_out = folder.rows(*walks).keys() - folder.rows(*walks, "--can", "1b,2A,3A,4A,8,9").keys()
    assert left_out == {"walk/Slippery-v0", "walk/OwnGenerator-v0", "walk/TwoRewards-v0"}
    groups = folder.json("list", *walks, "--pivot", "random_step")
    assert [(group["random_step"], group["count"]) for group in groups] == [(False, 8), (True, 2), (None, 1)]
