"""No secret reaches a file or the terminal, and hiding one changes nothing else."""

import json

import pytest
from helpers import LITTLE_PLAY, NO_PLAY, REPOSITORY, probes

# Each made-up secret is a plain word with "horse" in it, so that only its name or its place can give it away.
JUDGED = '''
import os
import gymnasium as gym

def judge(*arguments, **keywords):
    return 0.0

class Judged(gym.Env):
    """Logs to postgres. `info` has the key `rare`."""

    observation_space, action_space = gym.spaces.Discrete(2), gym.spaces.Discrete(2)

    def __init__(self, password="ahorse", **settings):
        self.pwd, self.settings = "bhorse", settings
        self.greeting = "unpublished"
        assert not settings.get("fails"), f"{password} {self.pwd} {settings['api_key']} {os.environ['SIM_PASSWORD']}"

    def reset(self, *, seed=None, options=None):
        super().reset(seed=seed)
        return 0, {}

    def step(self, action):
        if self.settings.get("raises") and action:
            raise ValueError("refused " + "x " * 238 + self.pwd)
        reward = judge(os.environ.get("JUDGE_API_KEY", "chorse"), mode="dense")
        return 0, reward, False, False, {"rare": 1} if reward else {}

class Logged(gym.Wrapper):
    def __init__(self, env, project, password):
        super().__init__(env)

gym.register("Judged-v0", Judged, max_episode_steps=5, kwargs={"argv": ["--password", "dhorse"], "secret": "reward"})
'''


@pytest.fixture
def judged(folder):
    folder.write("judged.py", JUDGED)
    folder.write("envdoc.toml", f"suites = ['judged']\n{LITTLE_PLAY}")
    folder.environment |= {"SIM_PASSWORD": "ehorse", "POSTGRES_PASSWORD": "postgres"}
    return folder


def leaks(folder):
    typed = ("judged.py", "site/notes/a.md")
    return [name for name, content in folder.tree("").items() if b"horse" in content and name not in typed]


def test_no_secret_reaches_a_file_or_the_terminal(judged):
    variants = "  paid: {kwargs: {api_key: fhorse, fails: true}}\n  raising: {kwargs: {raises: true}}"
    judged.write("site/notes/a.md", f"---\nids: ['*']\nvariants:\n{variants}\n---\nAsk postgres for password: none.")
    built, locked = judged.run("build", "--no-html"), judged.run("lock")
    refused = judged.refuse("show", "Judged-v0", "--kwarg", "api_key=ghorse", "--kwarg", "fails=True")
    assert all("AssertionError: *** *** *** ***" in said for said in (built.stderr, refused))
    assert "horse" not in built.stderr + locked.stderr + refused
    assert leaks(judged) == []

    catalog = judged.read("site/docs/envs/catalog.json")
    (env,) = json.loads(catalog)["envs"]
    assert env["docstring"]["markdown"].startswith("Logs to postgres.")
    assert env["notes"][0]["text"]["markdown"] == "Ask postgres for password: none."
    assert env["variants"]["raising"]["failure"]["cause"].startswith("ValueError: refused x x")
    assert 'os.environ.get(\\"JUDGE_API_KEY\\", \\"***\\"), mode=\\"dense\\"' in catalog
    assert env["code_strings"] == ["rare"]
    assert "unpublished" not in catalog
    assert "hors" not in catalog


def test_a_wrappers_argument_is_judged_by_the_name_of_its_parameter(judged):
    wrapped = ("show", "Judged-v0", "--depth", "spec", "--wrapper")
    (shown,) = judged.json(*wrapped, "judged:Logged('arms', 'horse')")
    assert shown["record"]["wrapped_with"] == ["judged:Logged('arms', '***')"]
    assert "horse" not in judged.refuse(*wrapped, "judged:Logged('arms', 'horse'")
    assert leaks(judged) == []


def test_a_rotated_secret_is_no_change_and_a_plain_word_is(judged):
    judged.edit("judged.py", '"secret": "reward"', '"api_key": os.environ["SIM_PASSWORD"], "goal_token": "GOAL"')
    judged.edit("envdoc.toml", LITTLE_PLAY, f"{NO_PLAY}sections = []")
    assert "what may be a secret in" in judged.run("lock").stderr
    judged.environment["SIM_PASSWORD"] = "rotated"
    assert probes(judged.run("build", "--no-html")) == (0, 1)
    assert judged.findings(status=0) == []
    judged.edit("judged.py", '"GOAL"', '"EXIT"')
    assert judged.findings() == [("changed", "Judged-v0")]


def test_results_that_differ_only_by_a_hidden_kwarg_never_share_the_cache(judged):
    judged.edit(
        "judged.py",
        "        assert not",
        "        self.action_space = gym.spaces.Discrete(len(password))\n        assert not",
    )
    shown = [
        judged.json("show", "Judged-v0", "--depth", "spec", "--kwarg", f"password={word}") for word in ("abc", "abcd")
    ]
    assert [row["action_space"] for (row,) in shown] == ["Discrete(3)", "Discrete(4)"]


@pytest.mark.parametrize("version", ["v1", "v2"])
def test_a_secret_in_an_older_catalog_is_not_printed_or_published(folder, version):
    old = json.loads((REPOSITORY / "tests/formats" / version / "catalog.json").read_bytes())
    folder.write("plain.json", old)
    (env,) = old["envs"]
    env["spec"]["kwargs"] = old["suites"][0]["registered"][0]["kwargs"] = {"dsn": "'host=db password=ahorse'"}
    env["defaults"]["pwd"], env["code_strings"] = "'bhorse'", ["chorse"]
    env["remarks"] = [{"key": "policy", "text": "policy a:b: it failed: OSError: no login for pwd=dhorse."}]
    folder.write("old.json", old)
    printed = folder.run("diff", "old.json", "plain.json", status=1).stdout
    folder.run("build", "--no-html", "--catalog", "old.json")
    assert printed.count("'***'") == 2
    assert leaks(folder) == ["old.json"]


def test_a_secret_in_an_older_lock_is_no_change_and_is_not_written_again(judged):
    judged.edit("envdoc.toml", LITTLE_PLAY, f"{NO_PLAY}sections = []")
    judged.run("lock")
    judged.edit("envdoc.lock", "'--password', '***'", "'--password', 'oldhorse'")
    assert judged.findings(status=0) == []
    judged.run("lock")
    assert leaks(judged) == []
