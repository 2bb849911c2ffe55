"""`check` with its config and baseline."""

import re

from envdoc.check.gate import Report
from envdoc.cli.findings import print_report
from envdoc.model.base import Text
from envdoc.model.findings import Finding

ID = "doc/Tank-v0"


def test_true_docs_pass_and_a_false_one_points_at_its_line(played_tank):
    said = played_tank.run("check").stderr
    assert "1 of 1 env documented (100%); 1 with a statement that could be checked." in said and " 0 false, " in said
    played_tank.edit("tank.py", "after 40 steps", "after 60 steps")
    (finding,) = played_tank.json("check", status=1)
    assert "after 60 steps" in played_tank.read(finding["file"]).split("\n")[finding["line"] - 1]
    assert "is 60 steps, but it is 40" in finding["message"]


def test_it_says_what_was_checked_and_what_was_not(tank):
    tank.edit("tank.py", "after 40 steps", "after 60 steps")
    verdicts = {row["claim"]: row["verdict"] for row in tank.json("check", "--claims", status=1)}
    assert (verdicts["the time limit is 60 steps"], verdicts["a step lasts 0.05 s"]) == ("false", "true")
    tank.write("tank.py", re.sub(r'(?s)    """\n    ## Desc.*?"""', '    """A tank."""', tank.read("tank.py")))
    said = tank.run("check").stderr
    assert "documented (100%); 0 with a statement that could be checked." in said
    assert f"Nothing could be checked in the docs of {ID}." in said


def test_a_saved_catalog_gives_the_same_findings(built, folder, catalog_file):
    assert folder.findings("--catalog", catalog_file, "--include", "doc/*") == built.findings("--include", "doc/*")


def save_tank(folder, catalog, steps, line=1, config=""):
    """A project whose saved catalog holds the tank alone, with a docstring that starts at `line` and says `steps`."""
    env = catalog.find(ID)
    markdown = env.docstring.markdown.replace("after 40 steps", f"after {steps} steps")
    docstring = Text(markdown=markdown, location=env.docstring.location.at(line))
    alone = {"envs": [env.model_copy(update={"docstring": docstring})], "datasets": []}
    folder.write("catalog.json", catalog.model_copy(update=alone).to_json())
    folder.write("envdoc.toml", f'catalogs = ["catalog.json"]\n{config}')


def test_severities_and_ignores(folder, catalog):
    save_tank(folder, catalog, steps=60, config='rules = { wrong-limit = "warning" }')
    assert folder.findings(status=0) == [("wrong-limit", ID)]
    save_tank(folder, catalog, steps=60, config='ignore = [{ rule = "wrong-limit", ids = ["doc/*", "Gone-v0"] }]')
    assert folder.findings(status=0) == [("unused-ignore", "Gone-v0")]


def test_a_baseline_excuses_only_todays_findings(folder, catalog):
    save_tank(folder, catalog, steps=60)
    assert "1 in the baseline" in folder.run("check", "--write-baseline").stderr
    save_tank(folder, catalog, steps=60, line=4)
    assert folder.findings(status=0) == []
    save_tank(folder, catalog, steps=70, line=4)
    assert folder.findings() == [("wrong-limit", ID), ("stale-baseline", ID)]


def test_a_partial_run_keeps_the_rest_of_the_baseline_and_the_lock(folder, catalog_file):
    for command, file in ((("check", "--write-baseline"), "envdoc-baseline.json"), (("lock",), "envdoc.lock")):
        folder.run(*command, "--catalog", catalog_file)
        whole = folder.read(file)
        folder.run(*command, "--catalog", catalog_file, "--include", ID)
        assert folder.read(file) == whole


def test_github_gets_annotations_and_a_summary(tank):
    tank.environment["GITHUB_STEP_SUMMARY"] = str(tank / "summary.md")
    tank.edit("tank.py", "dt = 0.05` seconds", "dt = 0.02` seconds")
    assert tank.run("check", "--format", "github", status=1).stdout.startswith(
        "::error file=tank.py,line=11,title=envdoc wrong-dt::"
    )
    assert "1 of 1 env documented (100%)" in tank.read("summary.md")


def test_the_jobs_summary_has_every_finding_as_text_within_githubs_limit(tmp_path, monkeypatch):
    def summary_of(found):
        monkeypatch.setenv("GITHUB_STEP_SUMMARY", str(file := tmp_path / f"{len(found)}.md"))
        print_report(
            Report(found, claims=[], documented=0, envs=0, datasets=0, unread=[], advice=[]), "github", tmp_path
        )
        return file.read_text("utf-8")

    many = [
        Finding(rule="wrong-dt", subject=f"Tank-v{at}", severity="warning", message=f"{at} | <b> {'long ' * 200}")
        for at in range(1100)
    ]
    shared = [Finding(rule="undocumented", subject=f"Pond-v{at}", message="No docs.") for at in range(12)]
    summary = summary_of(many[:30] + shared)
    assert all(finding.subject in summary for finding in many[:30] + shared)
    assert summary.index("Pond-v11") < summary.index("Tank-v0") and "29 &#124; &lt;b&gt;" in summary
    summary = summary_of(many)
    assert len(summary.encode()) < 2**20
    assert f"no room for {1100 - summary.count('Tank-v')} more findings" in summary


def test_a_fault_that_many_ids_share_takes_one_line(tank):
    more = "".join(f'gym.register("More-v{at}", Tank, max_episode_steps=40)\n' for at in range(5))
    tank.write("tank.py", tank.read("tank.py").replace("Discrete(2)`", "Discrete(3)`") + more)
    (line,) = (line for line in tank.run("check", status=1).stdout.splitlines() if "wrong-space" in line)
    assert " and 5 more: The docstring says" in line
    assert [rule for rule, _ in tank.findings()].count("wrong-space") == 6
