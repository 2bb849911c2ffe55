"""What is hidden in a value, in code and in an error's text, and what stays."""

import random
import re
import string
import uuid
from pathlib import Path

import gymnasium as gym
import pytest
from hypothesis import given
from hypothesis import strategies as st

from envdoc import paths
from envdoc.check.lock.changes import same_kwarg
from envdoc.model.catalog import Suite
from envdoc.model.envs import Env, Registration
from envdoc.model.runs import Fault, Reached
from envdoc.plumbing import harmless
from envdoc.plumbing.secrets import Secrets
from envdoc.study.values import literal
from envdoc.workers.redaction import Redaction

KEY = "sk-9fQ2xLp7Zr4Tb8Kd"  # made up, as are all in this file


class Client:
    def __repr__(self):
        return f"<Client of bob, {KEY}, password=horse>"


def assert_hides_the_marked(hide, marked):
    """Each secret stands between < and >."""
    assert hide(re.sub("[<>]", "", marked)) == re.sub("<.*?>", "***", marked)


def as_kwarg(name, value):
    spec = Registration(id="A-v0", name="A", kwargs={name: literal(value)})
    return Redaction(Path("/work/suite")).env(Env(suite="a", spec=spec)).spec.kwargs[name]


@pytest.mark.parametrize(
    ("name", "value", "shown"),
    [
        ("api_key", "horse", "'***'"),
        ("hfToken", "abcdef", "'***'"),
        ("pwd", "horse", "'***'"),
        ("mqtt_pass", "horse", "'***'"),
        ("password", 123456, "'***'"),
        ("secret", "reward", "'***'"),
        ("dbpass", "horse", "'***'"),
        ("wifi_psk", "horse", "'***'"),
        ("header", "Bearer horse", "'***'"),
        ("dsn", "me/horse@db.invalid:1521/runs", "'***'"),
        ("argv", ["curl", "-u", "me:horse"], "['curl', '-u', '***']"),
        ("auth", ("me", "letmein"), "'***'"),
        ("goal_token", "correct-horse-battery", "'***'"),
        ("private_key", "-----BEGIN KEY-----\n" + "A" * 900, "'***'"),
        ("wandb_key", "0f3a9c1d7e5b2a4c", "'***'"),
        ("judge", KEY, "'***'"),
        ("judge", KEY.encode(), "b'***'"),
        ("odbc", "Server=db.invalid;Password=two words;", "'***'"),
        ("dsn", "host=db.invalid password=horse", "'***'"),
        ("dsn", "me:horse@tcp(db.invalid)/runs", "'***'"),
        ("settings", '{"lanes": 3, "password": "horse"}', "'***'"),
        ("command", "sim --password horse", "'***'"),
        ("repo", "https://horse@git.invalid/x.git", "'https://***@git.invalid/x.git'"),
        ("server", "sim://me:p@s/s@sim.invalid:80/a", "'sim://***@sim.invalid:80/a'"),
        ("server", "https://sim.invalid/?seed=1&sig=abc123", "'https://sim.invalid/?***'"),
        ("hook", f"https://chat.invalid/hooks/{KEY}", "'https://chat.invalid/***'"),
        ("argv", ["sim", "--password", "horse", "--level", "cave"], "['sim', '--password', '***', '--level', 'cave']"),
        ("argv", ["-p", "horse"], "['-p', '***']"),
        ("headers", [("Authorization", "Token horse")], "[('Authorization', '***')]"),
        ("headers", {"X-Api-Key": "horse", "Accept": "text/plain"}, "{'X-Api-Key': '***', 'Accept': 'text/plain'}"),
        ("config", {"db": {"pwd": 123456}, "lanes": 3000}, "{'db': {'pwd': '***'}, 'lanes': 3000}"),
        ("config", {"auth": ["me", "horse"], "map": "cave"}, "{'auth': ['***', '***'], 'map': 'cave'}"),
        ("client", Client(), "<Client of bob, ***, password=***"),
    ],
)
def test_a_secret_kwarg_is_hidden(name, value, shown):
    assert as_kwarg(name, value) == shown
    assert Secrets().hide_value(name, shown) == shown


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("key_color", "yellow"),
        ("max_tokens", 100_000),
        ("obs_key", "agentview_rgb_128x128"),
        ("camera_keys", ["robot0_eye_in_hand", "observation.images.top"]),
        ("goal_token", "GOAL"),
        ("pad_token", "<pad>"),
        ("token", "X"),
        ("eos_token", "<|im_end|>"),
        ("render_pass", "depth"),
        ("password_length", 1024),
        ("obs_key", "robot0_proprio-state"),
        ("rewards", {"pass": 1000.0}),
        ("moves", ["login", "logout"]),
        ("alphabet", string.ascii_lowercase + " .,"),
        ("url", "https://sim.invalid/maps?name=big_maze&size=1024"),
        ("secret", 42),
        ("secret_word", "apple"),
        ("secret_length", 12345),
        ("author", "Someone"),
        ("api_key", None),
        ("api_key", ""),
        ("use_auth", True),
        ("moves", ["pass", "shoot"]),
        ("url", "https://sim.invalid:8080/a@b?key=door"),
        ("desc", ["SFFFFFFFFFFF", "FHFFFHFFFHFG", "#@$.#"]),
        ("mission", "Pick up the key: it opens the door. The password is on the wall."),
        ("xml_file", "assets/walker2d_v5.xml"),
        ("map_name", "3s5z_vs_3s6z"),
        ("task", "BabyAI-KeyCorridorS3R1-v0"),
        ("vehicle", "highway_env.vehicle.behavior.IDMVehicle"),
        ("body", "robot0:gripper_link"),
        ("mission", "走到终点"),
    ],
)
def test_an_ordinary_kwarg_stays(name, value):
    assert as_kwarg(name, value) == repr(value)


def test_every_id_and_kwarg_of_real_suites_is_harmless():
    pytest.importorskip("minigrid")
    pytest.importorskip("ale_py")
    values = [(name, literal(value)) for spec in gym.registry.values() for name, value in spec.kwargs.items()]
    assert len(values) > 500
    assert [pair for pair in values if Secrets().hide_value(*pair) != pair[1]] == []
    assert [id for id in gym.registry if not harmless.is_harmless(id)] == []


@pytest.mark.parametrize(
    ("alphabet", "length"),
    [
        (string.hexdigits[:16], 32),
        (string.ascii_letters + string.digits, 32),
        (string.ascii_letters + string.digits + "-_", 40),
        (string.ascii_uppercase + "234567", 20),
        (string.ascii_letters, 34),
    ],
)
def test_generated_keys_are_hidden_under_any_name(alphabet, length):
    draw = random.Random(0)
    keys = ["".join(draw.choices(alphabet, k=length)) for _ in range(1000)]
    keys += [str(uuid.UUID(int=draw.getrandbits(128))) for _ in range(100)]
    assert list(filter(harmless.is_harmless, keys)) == []


def test_a_rotated_secret_gives_the_same_text_even_in_a_long_value():
    first, second, other_map = (
        as_kwarg("config", {"map": cell * 500, "token": key})
        for cell, key in (("x", KEY), ("x", KEY[::-1]), ("y", KEY))
    )
    assert first == second != other_map
    assert "… *** … (digest" in first
    assert Secrets().hide_value("config", first) == first


def test_a_long_value_of_an_old_file_loses_its_digest_with_its_secret():
    assert Secrets().hide_value("config", "{'pwd': 'horse', 'map': 'xxx… (digest 1a2b3c4d)") == "'***'"
    assert Secrets().hide_value("config", "{'map': 'xxx… (digest 1a2b3c4d)") == "{'map': 'xxx… (digest 1a2b3c4d)"


@pytest.mark.parametrize(
    "line",
    [
        f'r = judge("<{KEY}>", mode="dense")',
        'r = judge(os.environ.get("JUDGE_API_KEY", "<horse>"), "dense")',
        'r = judge(os.getenv("JUDGE_API_KEY", default="<horse>"))',
        'r = judge(os.environ.get("JUDGE_API_KEY") or "<horse>")',
        'r = judge(os.environ.get("SCORER_TOKEN", "<horse>"), os.getenv("MODE", "dense"))',
        'password = \\\n    "<horse>"',
        'if self.guess == self.secret: info["result"] = "won"',
        'r = judge(auth=("<bob>", "<horse>"), mode="dense")',
        'def reward(self, api_key: str = "<horse>", key_color="red"):',
        'headers["Authorization"] = f"<Bearer horse>"; mode = "dense"',
        'password = "<horse>" if testing else "<staple>"\nmode = "dense"',
        'r = 1000 if self.password == "<horse>" else info["cost"]',
        'r = post(url,\n    json={"api_key": "<horse>",\n          "mode": "dense"})',
        f"r = 1  # it's the old key, <{KEY}>",
        'r = 1000 if guess == self.secret else -1000\nsaid = "You won!"',
        'if self.grid[y][x] == self.goal_token or cell == "GOAL":',
        'r = 0.5 * info["reward_ctrl"]  # the key is worth "half"',
    ],
)
def test_in_code_just_what_is_marked_here_is_hidden(line):
    assert_hides_the_marked(Secrets().hide_code, line)


@given(st.text("ab9 '\"\\\n#=:,([{)]}") | st.text())
def test_any_text_can_be_read_and_code_keeps_its_lines(text):
    assert Secrets().hide_code(f"password = {text}").count("\n") == text.count("\n")
    assert isinstance(Secrets().hide_value("level", text) + Secrets().hide_text(text), str)


@pytest.mark.parametrize(
    "text",
    [
        f"AuthenticationError: Incorrect API key provided: <{KEY}>.",
        "TypeError: bad kwargs ({'size': 3, 'pwd': '<two words>'})",
        "OSError: cannot reach sim://<me:horse>@sim.invalid/?sig=<abc123>",
        "HTTPError: 401 for Bearer <horse42>",
        "KeyError: 'OPENAI_API_KEY'",
        "NoCredentialsError: Unable to locate credentials",
        "ValueError: the password is wrong, and token=None",
        "ImportError: libOSMesa.so.8: cannot open shared object file",
    ],
)
def test_in_an_error_just_what_is_marked_here_is_hidden(text):
    assert_hides_the_marked(Secrets().hide_text, text)


def test_an_error_may_repeat_a_secret_without_its_name():
    secrets = Secrets()
    secrets.hide_value("dsn", repr("host=db password=horse"))
    secrets.learn({"SIM_TOKEN": "a b/c+d1", "PWD": str(Path.cwd()), "OBS_KEY": "observation", "SECRET": "1"}.items())
    said = f"horse a b/c+d1 a%20b%2Fc%2Bd1 horses observation 1 {Path.cwd().anchor}"
    assert secrets.hide_text(said) == f"*** *** *** horses observation 1 {Path.cwd().anchor}"
    assert not secrets.knows(str(Path.cwd()))


@pytest.mark.parametrize(
    ("text", "portable"),
    [
        ("'/work/suite'", "'.'"),
        ("PosixPath('/work/suite/maps/a.txt')", "PosixPath('maps/a.txt')"),
        ("'/work/suite2/a' '/work/suite.old'", "'/work/suite2/a' '/work/suite.old'"),
        ("'{home}/maps' '{home}' file://{home}/a", "'~/maps' '~' file://~/a"),
        ("'/mnt{home}/maps'", "'/mnt{home}/maps'"),
    ],
)
def test_folders_of_this_machine(text, portable):
    home = Path.home()
    assert paths.portable(text.format(home=home), Path("/work/suite")) == portable.format(home=home)


@pytest.mark.parametrize(
    ("locked", "now", "same"),
    [
        ("'/old/checkout'", "'.'", True),
        ("'/home/me/maps'", "'~/maps'", True),
        ("'/home/me/maps'", "'~/other'", False),
        ("'sim://me:***@a.invalid'", "'sim://***@a.invalid'", True),
        ("'sim://***@a.invalid'", "'sim://***@b.invalid'", False),
        ("'***'", "None", True),
        ("None", "'***'", True),
        ("'***'", "'GOAL'", True),
        ("'GOAL'", "'EXIT'", False),
        ("{'pwd': '***', 'size': 3}", "{'pwd': None, 'size': 3}", True),
        ("{'pwd': '***', 'size': 3}", "{'pwd': '***', 'size': 4}", False),
        ("['*****', '*S.G*']", "['**.**', '*S.G*']", False),
        ("3", "4", False),
        ("['a', … (digest 1a2b3c4d)", "['a', … *** … (digest 5e6f7a8b)", True),
        ("['a', … *** … (digest 1a2b3c4d)", "['a', … *** … (digest 5e6f7a8b)", False),
        ("['a', … (digest 1a2b3c4d)", "['a', … (digest 5e6f7a8b)", False),
    ],
)
def test_the_lock_compares_only_what_is_shown(locked, now, same):
    assert same_kwarg(locked, now) is same


def test_an_error_of_a_step_is_cut_only_after_its_secret_is_hidden():
    reason = f"step raised OSError: {'x ' * 87}horse and more"
    faults = [Fault(kind=kind, reason=reason, seed=0, step=1) for kind in ("raises", "not-finite")]
    spec = Registration(id="A-v0", name="A", kwargs={"pwd": "'horse'"})
    env = Redaction(Path()).env(Env(suite="a", spec=spec, reached=Reached(faults=faults)))
    assert [fault.reason[-7:] for fault in env.reached.faults] == ["x *** …", "nd more"]


def test_a_secret_is_hidden_in_another_kwarg_that_repeats_it():
    spec = Registration(id="A-v0", name="A", kwargs={"folder": "'runs/hunter22'", "password": "'hunter22'"})
    (shown,) = Redaction(Path()).suite(Suite(name="a", target="a", registered=[spec])).registered
    assert shown.kwargs == {"folder": "'***'", "password": "'***'"}
