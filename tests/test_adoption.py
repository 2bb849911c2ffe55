"""A fresh repository adopts envdoc: `init`, then the workflows, Read the Docs and pre-commit, each as it is written.

Nothing here needs a network. Git maps envdoc's address to a copy of this checkout, and a new virtual environment
borrows the dependencies from this one. `sudo` does nothing, so the step that installs OSMesa is only parsed.
"""

import os
import re
import shutil
import subprocess
import sys
import sysconfig
import venv

import pytest
import yaml
from helpers import REPOSITORY, TANK, Folder

ADDRESS = "https://github.com/OWNER/envdoc"  # as the manual writes it
HOSTING = (REPOSITORY / "site/docs/manual/hosting.md").read_text("utf-8")
WORKFLOWS = (".github/workflows/envdoc.yml", ".github/workflows/envdoc-pages.yml")
README = "# Tank\n\n<!-- envdoc: list --columns id,max_steps -->\n<!-- /envdoc -->\n"
COMMIT = "git add . && git -c user.name=test -c user.email=test@example.org commit -qm test"

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="The services run their steps in bash.")


def shell(folder, command, status=0, inside=".", **variables):
    environment = folder.environment | variables
    done = subprocess.run(
        ["bash", "-ec", command], cwd=folder / inside, env=environment, capture_output=True, text=True
    )
    assert done.returncode == status, done.stdout + done.stderr
    return done.stdout + done.stderr


def recipe(key):
    """The manual's YAML that has this key."""
    return next(
        text for text in re.findall(r"```yaml\n(.*?)```", HOSTING, re.DOTALL) if re.search(f"(?m)^{key}:", text)
    )


def published_envdoc(path):
    """A Git repository of this checkout."""
    for name in ("envdoc", "templates"):
        shutil.copytree(REPOSITORY / name, path / name)
    for name in ("pyproject.toml", "README.md", "LICENSE", ".gitignore", ".pre-commit-hooks.yaml"):
        shutil.copy(REPOSITORY / name, path)
    shell(Folder(path), f"git init -q && {COMMIT}")
    return path


def service_environment(path, envdoc):
    """The variables of a service's machine, which has Python and pip but no envdoc."""
    venv.create(path, symlinks=True)
    (packages,) = path.glob("lib/*/site-packages")
    (packages / "borrowed.pth").write_text(sysconfig.get_path("purelib"))
    for name, command in {"pip": 'python -m pip "$@"', "sudo": "true"}.items():
        (path / "bin" / name).write_text(f"#!/bin/sh\n{command}\n")
        (path / "bin" / name).chmod(0o755)
    return {
        "PATH": os.pathsep.join([str(path / "bin"), os.path.dirname(shutil.which("git")), os.defpath]),  # noqa: PTH120
        "PIP_NO_INDEX": "1",
        "PIP_NO_DEPS": "1",
        "PIP_NO_COMPILE": "0",  # pip reads these two the wrong way round
        "PIP_NO_BUILD_ISOLATION": "0",
        "PRE_COMMIT_HOME": str(path / "pre-commit"),
        "GIT_CONFIG_COUNT": "1",
        "GIT_CONFIG_KEY_0": f"url.{envdoc.as_uri()}.insteadOf",
        "GIT_CONFIG_VALUE_0": ADDRESS,
    }


def run_workflows(checkout):
    """Run the shell steps, each distinct one once. Returns the folders that they upload."""
    seen, uploads = [], []
    jobs = [job for name in WORKFLOWS for job in yaml.safe_load(checkout.read(name))["jobs"].values()]
    for job in jobs:
        inside = job.get("defaults", {}).get("run", {}).get("working-directory", ".")
        for step in job["steps"]:
            if "run" in step and (step, inside) not in seen:
                seen.append((step, inside))
                shell(checkout, step["run"], inside=inside, **step.get("env", {}))
            elif "upload-pages-artifact" in step.get("uses", ""):
                uploads.append(step["with"]["path"])
    return uploads


def test_a_fresh_repository_from_init_to_its_hosted_site(folder, tmp_path_factory):
    """One test, since its parts share an install."""
    folder.write("tank.py", TANK)
    folder.write("README.md", README)
    shell(folder, "git init -q")
    folder.run("init", "--source", ADDRESS)
    folder.run("sync")
    folder.run("build", "--no-html")
    folder.write("mkdocs.yml", folder.read("mkdocs.yml") + recipe("site_url"))
    folder.write(".readthedocs.yaml", recipe("build"))
    shell(folder, COMMIT)

    validate = f"{sys.executable} -m check_jsonschema --builtin-schema"
    shell(folder, f"{validate} vendor.github-workflows {' '.join(WORKFLOWS)} {REPOSITORY}/.github/workflows/*.yml")
    shell(folder, f"{validate} vendor.readthedocs .readthedocs.yaml")

    envdoc, checkout = published_envdoc(tmp_path_factory.mktemp("envdoc")), Folder(tmp_path_factory.mktemp("checkout"))
    checkout.environment |= service_environment(tmp_path_factory.mktemp("service"), envdoc)
    shell(checkout, f"git clone -q {folder.path} .")
    (uploaded,) = run_workflows(checkout)
    assert "doc/Tank-v0" in checkout.read(f"{uploaded}/envs/index.html")
    assert shell(checkout, "git status --porcelain") == ""

    commit = shell(Folder(envdoc), "git rev-parse HEAD").strip()
    build_on_read_the_docs(checkout, commit)
    run_hooks(checkout, commit)


def build_on_read_the_docs(checkout, commit):
    shutil.rmtree(checkout / "site/docs/envs")
    settings = yaml.safe_load(checkout.read(".readthedocs.yaml").replace("COMMIT", commit))
    for command in (*settings["build"]["jobs"]["post_install"], *settings["build"]["jobs"]["pre_build"]):
        shell(checkout, command)
    own_step = f"python -m mkdocs build --strict --config-file {settings['mkdocs']['configuration']}"
    shell(checkout, own_step, READTHEDOCS_CANONICAL_URL="https://example.org/en/latest/")
    assert "https://example.org/en/latest/envs/tank/doc-Tank-v0/" in checkout.read("site/html/sitemap.xml")


def run_hooks(checkout, commit):
    checkout.write(".pre-commit-config.yaml", recipe("repos").replace("COMMIT", commit))
    checkout.edit("README.md", "| 40 |", "| 41 |")
    said = shell(checkout, "git add . && python -m pre_commit run", status=1)
    assert re.search(r"envdoc sync\.+Failed.*modified by this hook.*envdoc check\.+Passed", said, re.DOTALL), said
    assert "WARNING" not in said
    assert checkout.read("README.md") == shell(checkout, "git show HEAD:README.md")
