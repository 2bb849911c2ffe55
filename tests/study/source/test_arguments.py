import dataclasses
import importlib
from typing import TypedDict

import gymnasium as gym
import pytest
from studies import declared_by

from envdoc.study.source import arguments, functions, mentions, reset_options

DEFAULTS = {"gravity": 9.8, "wind": {"gusts": 0}}


class Room(gym.Env):
    observation_space = action_space = gym.spaces.Discrete(2)

    def __init__(self, size=5, doors=2, lit=True):
        self.size = size


class Hall(Room, gym.utils.EzPickle):
    def __init__(self, length=9, **kwargs):
        gym.utils.EzPickle.__init__(self, length, **kwargs)
        self.echo = kwargs.pop("echo", 0.5)
        super().__init__(length, lit=False, **kwargs)


class Attic(Room):
    def __init__(self, height=None, **kwargs):
        self._height = height or 3
        usual = 1
        kwargs.get("doors", usual)
        kwargs.update(doors=usual)
        super().__init__(**kwargs)


def test_what_the_constructor_overwrites_or_works_out():
    code = declared_by(Attic()).code
    assert (sorted(code.passable), code.settings) == (["lit", "size"], {"height": "3"})


class Cellar(Room):
    def __init__(self, **kwargs):
        kwargs["lit"] = False
        kwargs.setdefault("doors", 1)
        Room.__init__(self, 3, **kwargs)


class Tower(Hall):
    def __init__(self, **kwargs):
        super().__init__(doors=1, **kwargs)


class Loose(Room):
    def __init__(self, **kwargs):
        self.config = DEFAULTS | kwargs


class Holder(Room):
    def __init__(self, **kwargs):
        self.hall = Hall(4, **kwargs)


class Layout(TypedDict):
    rooms: int


class Typed(Room):
    def __init__(self, floors=2, **kwargs):
        self.layout = Layout(**kwargs)


class Lamp(gym.Wrapper):
    def __init__(self, env, watts=40, **kwargs):
        super().__init__(env)
        self.size = kwargs.get("size", self.unwrapped.size)


def make_lit(**kwargs):
    return Lamp(Room(), **kwargs)


def make_hall(noisy=False, **kwargs):
    return Hall(**kwargs)


def make_pendulum(**kwargs):
    return gym.make("Pendulum-v1", render_mode=None, **kwargs)


def describe(env, creator=None):
    return declared_by(env, creator)


@pytest.mark.parametrize(
    ("creator", "passed_on", "takes_any"),
    [
        (Room, {}, False),
        (Hall, {"doors": "2", "echo": "0.5"}, False),
        (Cellar, {"doors": "1"}, False),
        (Tower, {"length": "9", "echo": "0.5"}, False),
        (Loose, {}, True),
        (Holder, {"doors": "2", "echo": "0.5"}, False),
        (make_hall, {"length": "9", "doors": "2", "echo": "0.5"}, False),
        (make_pendulum, {"g": "10.0"}, False),
    ],
)
def test_kwargs_are_followed_and_each_that_is_listed_is_taken(creator, passed_on, takes_any):
    code = describe(creator(), creator).code
    assert (code.passable, code.takes_any_kwarg) == (passed_on, takes_any)
    creator(**dict.fromkeys(passed_on, 1))


def test_kwargs_are_followed_past_a_typed_dict_and_into_a_wrapper():
    assert arguments.passed_on(lambda **kwargs: Typed(**kwargs), Typed()) == arguments.Accepted({"floors": "2"}, True)
    assert arguments.passed_on(make_lit, Room()).named == {"watts": "40", "size": "self.unwrapped.size"}


def test_a_branch_that_makes_an_env_which_cannot_be_imported_costs_nothing(monkeypatch):
    monkeypatch.setitem(gym.registry, "Absent-v0", gym.envs.registration.EnvSpec("Absent-v0", "absent_package:Env"))

    def make(real=False, **kwargs):
        return gym.make("Absent-v0", **kwargs) if real else Room(**kwargs)

    assert arguments.passed_on(make, make()) == arguments.Accepted({"size": "5", "doors": "2", "lit": "True"})


def test_a_real_suite_passes_on_what_it_does_not_fix():
    listed = describe(gym.make("minigrid:MiniGrid-Empty-5x5-v0")).arguments
    assert listed["agent_view_size"] == "7"
    assert not {"grid_size", "width", "height", "mission_space", "see_through_walls"} & listed.keys()


class Plot(Room):
    def __init__(self, side=None, width=None, height=None, area=None, fence=None, trees=3):
        if side:
            assert width is None and height is None
            width = side
        if side is not None and area is not None:
            raise ValueError
        assert side is None or not fence
        assert width is not None or trees > 0


class Square(Plot):
    def __init__(self, size=4, **kwargs):
        super().__init__(side=size, **kwargs)


class AnyPlot(Plot):
    def __init__(self, size=None, **kwargs):
        super().__init__(side=size, **kwargs)


class Garden(Plot):
    def __init__(self, **kwargs):
        super().__init__(**kwargs)


class SquareGarden(Garden):
    def __init__(self, **kwargs):
        super().__init__(side=2, **kwargs)


@pytest.mark.parametrize(
    ("creator", "listed"),
    [(Square, "trees"), (SquareGarden, "trees"), (AnyPlot, "width height area fence trees")],
)
def test_an_argument_that_is_refused_beside_one_that_a_subclass_gives_is_not_listed(creator, listed):
    assert list(describe(creator(), creator).code.passable) == listed.split()
    for name in listed.split():
        creator(**{name: 1})


ECHO = 0.25


class Preset(Hall):
    def __init__(self):
        super().__init__(32, echo=ECHO, doors=len("four"))


def test_what_a_subclass_fixes_is_known_with_its_value_but_not_listed():
    found = describe(Preset())
    assert found.code.passed_on == {"length": "32", "echo": "0.25", "lit": "False"}
    assert found.arguments == {}


@pytest.mark.parametrize(
    ("package", "source", "found"),
    [
        ("plain", "def make(id, **kwargs):\n    return gym.make(id, disable_env_checker=True, **kwargs)", True),
        ("named", "def make(id):\n    env = gym.make(id)\n    return env", True),
        ("wraps", "def make(id):\n    return gym.wrappers.ClipAction(gym.make(id))", False),
        ("renames", "def make(name):\n    return gym.make(f'{name}-v0')", False),
        ("borrows", "from gymnasium import make", False),
    ],
)
def test_a_suites_make_counts_only_if_it_gives_the_env_that_was_studied(package, source, found, tmp_path, monkeypatch):
    (tmp_path / f"suite_{package}.py").write_text(f"import gymnasium as gym\nclass Env(gym.Env): ...\n{source}\n")
    monkeypatch.syspath_prepend(tmp_path)
    make = arguments.suite_make(importlib.import_module(f"suite_{package}").Env)
    assert make == (f"suite_{package}.make" if found else None)


def test_own_wrappers_are_those_that_make_does_not_add():
    assert describe(gym.make("Pendulum-v1")).own_wrappers == []
    assert describe(gym.wrappers.ClipAction(gym.make("Pendulum-v1"))).own_wrappers == ["ClipAction"]


def test_a_bug_in_a_reader_never_fails_a_users_env(monkeypatch):
    monkeypatch.delenv(functions.STRICT)
    monkeypatch.setattr("envdoc.study.source.functions.read", lambda _: 1 / 0)
    found = describe(Hall())
    assert (found.code.reward, found.code.takes_any_kwarg, found.code.reset_options) == (None, True, None)
    assert found.features


def test_a_bug_in_a_reader_fails_a_test(monkeypatch):
    monkeypatch.setattr("envdoc.study.source.functions.read", lambda _: 1 / 0)
    with pytest.raises(ZeroDivisionError):
        describe(Hall())


def test_a_bug_in_a_reader_shows_in_a_tests_worker_but_not_in_a_users(tank):
    bug = "from envdoc.study.source import arguments\narguments.passed_on = None\n"
    tank.write("tank.py", tank.read("tank.py") + bug)
    assert tank.rows()["doc/Tank-v0"]["status"] == "error"
    del tank.environment[functions.STRICT]
    assert tank.rows()["doc/Tank-v0"]["status"] == "ok"


def floor_of(settings):
    return settings["floor"] if "floor" in settings else settings.get("level")


class Lift(Room):
    def reset(self, *, seed=None, options=None):
        super().reset(seed=seed, options=options)
        chosen = dict(options or {})
        if options is not None and chosen.pop("open", False):
            floor_of(options)


class Express(Lift):
    def reset(self, **kwargs):
        return super().reset(**kwargs)


class Keeps(Room):
    def reset(self, *, seed=None, options=None):
        self.options = options


class Loops(Room):
    def reset(self, *, seed=None, options=None):
        for key, value in options.items():
            setattr(self, key, value)


@pytest.mark.parametrize(
    ("env", "keys"),
    [
        (Room(), []),
        (Lift(), ["floor", "level", "open"]),
        (gym.wrappers.FlattenObservation(gym.wrappers.TimeLimit(Express(), 5)), ["floor", "level", "open"]),
        (Keeps(), None),
        (Loops(), None),
        (gym.make("Pendulum-v1"), ["x_init", "y_init"]),
        (gym.make("MountainCar-v0"), ["high", "low"]),
    ],
)
def test_reset_options_are_listed_only_if_all_can_be_told(env, keys):
    assert reset_options.keys_read(env) == keys


@dataclasses.dataclass
class Report:
    fuel_left: float = 0


class Talker(Loose):
    def step(self, action):
        info = dict(crashed=True, **dataclasses.asdict(Report()))
        info.update(landed=self.np_random.uniform(low=0, high=1))
        return 0, 0, False, False, info | {f"leg_{action}": floor_of({})}


def test_mentions_cover_keys_however_they_are_written_but_not_other_keywords():
    found = set(mentions.quoted_names(Talker()))
    assert found >= {"crashed", "fuel_left", "landed", "leg_", "floor", "gravity", "gusts"}
    assert not found & {"low", "high", "open"}


def test_a_config_whose_fields_are_a_property_costs_no_other_name():
    class Config:
        _fields = property(lambda _: ["speed"])

    env = Talker()
    env.settings = Config()
    assert "crashed" in mentions.quoted_names(env)


def test_neighbours_in_one_module_do_not_share_their_options():
    assert not {"low", "high"} & set(mentions.quoted_names(gym.make("Pendulum-v1")))
    assert {"low", "high"} <= set(mentions.quoted_names(gym.make("MountainCar-v0")))


def test_names_cover_arguments_attributes_and_config_keys():
    assert set(mentions.member_names(Talker())) >= {"doors", "config", "gravity"}
    assert "step" not in mentions.member_names(Talker())
