"""Secrets and this machine's folders reach no output, and ordinary values stay."""

from pathlib import Path

import pytest
from helpers import TANK

from envdoc.model.envs import Registration
from envdoc.plumbing import privacy
from envdoc.probe import paths
from envdoc.probe.values import literal

SECRET = "s3cr3t-0f-th3-t3st"


@pytest.fixture(autouse=True)
def nothing_learned(monkeypatch):
    monkeypatch.setattr(privacy, "_learned", set())


def as_kwarg(name, value):
    privacy.learn(name, value)
    spec = Registration(id="A-v0", name="A", kwargs={name: literal(value, Path("/work/suite"))})
    return privacy.hidden(spec).kwargs[name]


@pytest.mark.parametrize(
    ("name", "value", "shown"),
    [
        ("api_key", SECRET, "'***'"),
        ("hfToken", "abcdef", "'***'"),
        ("password", "pw", "'***'"),
        ("password", 123456, "'***'"),
        ("auth", ("me", "letmein"), "'***'"),
        ("private_key", "-----BEGIN KEY-----\n" + "A" * 900, "'***'"),
        ("wandb_key", "0f3a9c1d7e5b2a4c", "'***'"),
        ("server", "sim://me:p@ss@sim.invalid:80/a", "'sim://me:***@sim.invalid:80/a'"),
        ("server", "https://sim.invalid/?seed=1&access_token=abc123", "'https://sim.invalid/?seed=1&access_token=***'"),
        ("config", {"lanes": 3, "client": {"secret": "abc"}}, "{'lanes': 3, 'client': {'secret': '***'}}"),
        ("headers", {"Authorization": "Basic abcd"}, "{'Authorization': '***'}"),
    ],
)
def test_a_secret_kwarg_is_hidden(name, value, shown):
    assert as_kwarg(name, value) == shown


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("key_color", "yellow"),
        ("num_keys", 3),
        ("max_tokens", 100_000),
        ("obs_key", "agentview_rgb_128x128"),
        ("key", "observation"),
        ("pad_token", "<pad>"),
        ("token", "X"),
        ("secret", 42),
        ("secret_length", 12345),
        ("author", "Someone"),
        ("api_key", None),
        ("api_key", ""),
        ("use_auth", True),
        ("url", "https://sim.invalid:8080/a@b?key=door"),
    ],
)
def test_an_ordinary_kwarg_stays(name, value):
    assert as_kwarg(name, value) == repr(value)


def test_a_rotated_secret_gives_the_same_text_even_in_a_long_value():
    first, second = (as_kwarg("config", {"map": "x" * 500, "token": secret}) for secret in (SECRET, SECRET[::-1]))
    assert first == second


def test_the_value_of_a_secret_variable_is_hidden_wherever_it_turns_up():
    privacy.learn_variables({"SIM_TOKEN": "a b/c+d1", "PWD": "/work/suite", "OBS_KEY": "observation", "SECRET": "1"})
    assert privacy.hide("a b/c+d1 a%20b%2Fc%2Bd1 /work/suite observation 1") == "*** *** /work/suite observation 1"


def test_a_secret_in_source_code_is_hidden():
    line = 'def f(api_key: str = "abc", key_color="red"): headers["token"] = "defg"'
    assert privacy.hide(line) == 'def f(api_key: str = "***", key_color="red"): headers["token"] = "***"'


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
    ("name", "stored", "now", "same"),
    [
        ("assets", "'/old/checkout'", "'.'", True),
        ("maps", "'/home/me/maps'", "'~/maps'", True),
        ("maps", "'/home/me/maps'", "'~/other'", False),
        ("server", "'sim://me:old@a.invalid'", "'sim://me:***@a.invalid'", True),
        ("server", "'sim://me:***@a.invalid'", "'sim://me:***@b.invalid'", False),
        ("api_key", "'***'", "None", True),
        ("size", "3", "4", False),
    ],
)
def test_a_lock_may_spell_out_what_is_hidden_today(name, stored, now, same):
    assert privacy.same_kwarg(name, stored, now) is same


def test_no_secret_reaches_a_file_or_the_terminal(folder):
    secrets = [f"{SECRET}-{place}" for place in ("variable", "default", "note", "flag")]
    folder.environment["SIM_TOKEN"] = secrets[0]
    source = TANK.replace("bounded=True", f"bounded=True, password={secrets[1]!r}, api_key=None")
    said = "f\"{__import__('os').environ['SIM_TOKEN']} {password} {api_key}\""
    folder.write(
        "tank.py", source.replace("self.inflow, angle =", f"assert not api_key, {said}\n        self.inflow, angle =")
    )
    folder.write("envdoc.toml", "suites = ['tank']\ndepth = 'spec'")
    note = folder.write(
        "site/notes/a.md",
        f"---\nids: ['*']\nvariants:\n  paid:\n    kwargs: {{api_key: {secrets[2]}}}\n---\n{secrets[0]}",
    )

    outputs = [
        folder.run("build", "--no-html").stderr,
        folder.refuse("show", "doc/Tank-v0", "--kwarg", f"api_key={secrets[3]}"),
    ]
    assert all("AssertionError: *** *** ***" in output for output in outputs)
    written = {
        name: content for name, content in folder.tree("").items() if folder / name not in (note, folder / "tank.py")
    }
    assert [name for name, content in written.items() if SECRET.encode() in content and "__pycache__" not in name] == []
