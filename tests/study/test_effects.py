"""What experiments say of an env with no docs, and that a failure in one costs only its answer."""

import gymnasium as gym
import pytest
from helpers import TAXI, trolley
from studies import maker, record_of, studied

from envdoc.study.experiments import variations
from envdoc.views import diff, effects, episodes

MADE, MOVE, LINE = "self.config, self.fee,", "self.place += self.speed", "\n        "
LIMIT = "self.age >= 30"


def record(folder, *edits):
    (row,) = trolley(folder, *edits).json("show", "Trolley-v0")
    assert row["status"] == "ok", row["record"]["failure"]
    return row["record"]


def changes(found):
    return {one["name"]: one["changes"] for one in found["experiments"]["arguments"]}


def cells(table, heading):
    return [str(row[table.headings.index(heading)]) for row in table.rows]


def test_the_page_of_an_env_with_no_docs_explains_it(folder):
    page = trolley(folder).run("show", "Trolley-v0", "--format", "markdown").stdout
    for words in (
        "| 0 | BACK | place [0] -1; speed [1] -1;",
        "| `config.stride` | `1.0` | dynamics | `0.5` |",
        "| `fee` | `0.25` | reward | `0.125` |",
        "| terminated | `arrived` | 5 |",
        "| terminated | `derailed` | -0.25 |",
        "arrived = self.place >= 6",
        "self.np_random.integers(3)",
        "| copy.deepcopy saves its state | **yes** |",
    ):
        assert words in page


def test_a_push_is_measured_against_the_average_action():
    left, right = studied("CartPole-v1").experiments.actions
    moves = {str(move.dimension): move.change for move in right.moves}
    assert moves == pytest.approx({"observation[1]": 0.195, "observation[3]": -0.292}, rel=0.02)
    assert [move.change for move in left.moves] == [-move.change for move in right.moves]


def test_an_action_that_needs_its_moment_is_found_in_the_runs_of_the_search():
    env = studied("MiniGrid-DoorKey-5x5-v0", search=30_000)
    assert [(one.is_idle, one.same_as) for one in env.experiments.actions] == [(False, [])] * 6 + [(True, [])]
    assert cells(effects.actions(env), "What it moves")[4].startswith("image, in ")


def test_doing_nothing_moves_nothing_though_an_engine_scatters():
    idle, _, main, _ = cells(effects.actions(studied("LunarLander-v3")), "What it moves")
    assert (idle, main[:22]) == ("nothing that stands out", "scaled vel.y [3] +0.03")


def test_mujoco_gives_its_gear_and_clipping_and_cannot_be_copied():
    env = studied("Hopper-v5")
    assert cells(effects.actions(env), "1 stands for") == ["200 N·m"] * 3
    assert list(effects.clipping(env)) == ["Dimensions 5 to 10 are clipped to ±10."]
    assert "not healthy_angle" in cells(episodes.endings(env, cites_runs=False), "Because")[0]
    assert env.experiments.can_be_copied.value is False


def test_a_version_is_compared_in_words_even_where_its_observation_changed():
    def said(name):
        return [line.summary for line in diff.envs(studied(f"{name}-v4"), studied(f"{name}-v5")) if line.summary]

    assert said("Hopper") == ["Hopper-v5 pays 1 less on the terminating step, over 60 random steps."]
    assert said("Reacher")[0].startswith("Reacher-v5 pays ")


def test_an_argument_is_tried_with_the_flag_that_it_needs():
    found = {one.name: one for one in studied("LunarLander-v3").experiments.arguments}
    assert (found["wind_power"].needs, found["continuous"].changes) == ("enable_wind=True", ["action-space"])


@pytest.mark.parametrize(
    "name", ["xml_file", "dataDir", "port", "robot_ip", "num_workers", "n_procs", "api_key", "use_gui", "auth.retries"]
)
def test_what_is_never_varied(name):
    assert not variations.may_be_varied(variations.Argument(tuple(name.split(".")), 2, 2))


@pytest.mark.parametrize("name", ["gravity", "transport_cost", "config.slip", "profile_length"])
def test_what_is_varied(name):
    assert variations.may_be_varied(variations.Argument(tuple(name.split(".")), 2, 2))


@pytest.mark.parametrize(
    "failure", ["raise ValueError", "raise SystemExit", "__import__('os').abort()", "exec('while True: pass')"]
)
def test_a_value_that_breaks_the_env_costs_only_that_answer(folder, failure):
    found = record(folder, MADE, f"if fee != 0.25: {failure}{LINE}{MADE}")
    assert (changes(found)["fee"], changes(found)["config.prize"]) == (None, ["reward"])


def test_another_value_changes_no_file_and_feeds_no_fact(folder):
    writes = f"if fee != 0.25: open({str(folder / 'kept.txt')!r}, 'w'){LINE}{MADE}"
    folder.write("kept.txt", "mine")
    found = record(folder, MADE, writes, "30, {}", "30, {f'prize {self.config.prize}': 1}")
    assert (found["reached"]["reward_max"], found["reached"]["info_keys"]) == ([5], ["prize 5.0"])
    assert folder.read("kept.txt") == "mine"


def test_a_value_that_stays_behind_in_the_class_voids_the_answers(folder):
    found = record(
        folder, MADE, f"Config.seen = min(fee, getattr(Config, 'seen', 9)){LINE}fee = Config.seen{LINE}{MADE}"
    )
    assert not any(changes(found).values())


COUNTDOWN = "0.0, 0.0, 0\n", "0.0, 0.0, 700\n", "self.age += 1", "self.age -= 1", LIMIT, "self.age < 0"
IN_A_HELPER = (
    "class Trolley",
    "class Timer:\n    def start(self): self.ticks = 0\n"
    "    def tick(self):\n        self.ticks += 1\n        return self.ticks == 900\n\n\nclass Trolley",
    *(MADE, f"self.timer = Timer(){LINE}{MADE}"),
    *("self.place = float", f"self.timer.start(){LINE}self.place = float"),
    *(LIMIT, "self.timer.tick()"),
)
SOON_OVER = "arrived or derailed", "self.np_random.random() < 0.3"  # so that only the code can tell the limit


@pytest.mark.parametrize(
    ("edits", "steps"),
    [
        ((LIMIT, "self.age > 2 * 400"), 801),
        (COUNTDOWN, 701),
        (IN_A_HELPER, 900),
        ((LIMIT, "self.age > 800", MOVE, f"{MOVE}{LINE}if self.place == 2: self.age = 0"), None),  # hunger
        ((LIMIT, "self.age > 800 and self.place < 0"), None),
    ],
)
def test_a_deadline_in_the_code_is_the_time_limit(folder, edits, steps):
    assert (record(folder, *edits, *SOON_OVER)["limit"] or {}).get("steps") == steps


def test_chance_is_given_with_its_lines_and_its_size(folder):
    trolley(folder, MOVE, f"{MOVE} + self.np_random.normal(0, 0.1)")
    said = folder.run("show", "Trolley-v0", "--section", "randomness").stdout
    assert "self.np_random.normal(0, 0.1)" in said
    spread = {
        move["dimension"]["row"]: move["change"]
        for move in folder.json("show", "Trolley-v0")[0]["record"]["experiments"]["chance"]["moves"]
    }
    assert (spread[0], 1 in spread) == (pytest.approx(0.1, rel=0.3), False)


def test_a_transition_table_gives_the_chances():
    assert "3 outcomes, with chances of 1/3 each" in effects.chance(studied("FrozenLake-v1"))


@pytest.mark.parametrize(("hidden", "is_incomplete"), [("", False), (" * (self.age % 3 > 0)", True)])
def test_hidden_state_is_told_from_chance(folder, hidden, is_incomplete):
    found = record(folder, MOVE, f"{MOVE} * (self.np_random.random() < 0.7){hidden}")
    assert (found["randomness"]["random_step"]["value"], found["hidden_state"]["value"]) == (True, is_incomplete)


class Memory(gym.Env):
    """Its bytes have no names: lives, points, the last action, and noise."""

    observation_space, action_space = gym.spaces.Box(0, 255, (4,), "uint8"), gym.spaces.Discrete(3)

    def reset(self, *, seed=None, options=None):
        super().reset(seed=seed)
        self.lives, self.points = 5, 0
        return self.observation_space.low.copy(), {}

    def step(self, action):
        won, lost = self.np_random.random(2) < 0.2
        self.lives, self.points = self.lives - int(lost), self.points + int(won)
        ram = self.observation_space.low.copy()
        for at, value in enumerate([self.lives, self.points, action, self.np_random.integers(9)]):
            ram[at] = value
        return ram, float(won), not self.lives, False, {"lives": self.lives}


def test_a_nameless_dimension_is_said_to_match_what_it_follows():
    (ram,) = record_of(Memory).leaves("observation")
    names = {row: label.name for row, label in ram.labels.items()}
    assert names == {
        0: 'matches info["lives"]',
        1: "matches the points so far",
        2: "matches the last action",
        3: "ram[3]",
    }


def test_a_numbered_state_has_no_mean_and_a_table_names_its_endings():
    taxi, lake = (studied(id, search=30_000) for id in (TAXI, "FrozenLake-v1"))
    assert [one.moves[0].usual for one in taxi.experiments.actions[:4]] == [100, -100, 20, -20]
    assert all(one.states for one in taxi.experiments.actions)  # a mask seldom allows the last two
    assert {(move.change, move.usual) for one in lake.experiments.actions for move in one.moves} == {(None, None)}
    assert cells(episodes.endings(lake, cites_runs=False), "Because")[0] == "observation == 15"


class Game(gym.Env):
    """Its picture changes by itself."""

    observation_space, action_space = gym.spaces.Box(0, 255, (64, 64, 3), "uint8"), gym.spaces.Discrete(2)

    def get_action_meanings(self):
        return ["NOOP", "FIRE"]

    def reset(self, *, seed=None, options=None):
        super().reset(seed=seed)
        self.frame = 0
        return self.observation_space.low.copy(), {}

    def step(self, action):
        self.frame += 1 + int(action)
        return self.observation_space.low + self.frame, 0.0, self.frame > 40, False, {}


def test_what_moves_by_itself_is_not_put_down_to_the_action_that_waits():
    assert cells(effects.actions(record_of(Game)), "What it moves") == ["nothing that stands out", "the observation"]


def test_the_experiments_stop_where_the_budget_does():
    found = record_of(maker("CartPole-v1"), cutoffs={"experiments": 2})
    assert (len(found.experiments.actions), found.experiments.arguments, found.cut_short) == (2, [], True)


def test_no_secret_comes_out_with_a_field_a_cause_or_a_line_that_draws(folder):
    settings = "{'password': 'hunter2', 'auth': {'user': 'gertrude'}, 'db': 'pg://me:swordfish@db', 'n': 3}"
    found = record(
        folder,
        *("fee=0.25", f"fee=0.25, more={settings}", MADE, f"self.password = more['password']{LINE}{MADE}"),
        *("arrived or derailed", "self.place >= 6 and self.password == 'hunter2'"),
        *("integers(3)", "integers(len(dict(password='hunter2')) + 2)"),
    )
    assert changes(found)["more.n"] == [] and found["reached"]["endings"][0]["causes"] and found["code"]["start_draws"]
    assert [word for word in ("hunter2", "gertrude", "swordfish") if word in str(found)] == []
