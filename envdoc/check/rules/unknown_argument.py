"""`unknown-argument`: an argument or a reset option that the env neither takes nor mentions."""

from envdoc.check.claims import arguments
from envdoc.check.claims.claim import Claim, Verdict
from envdoc.check.ids import Ids
from envdoc.check.rule import ClaimRule
from envdoc.errors import suggest
from envdoc.model.code import Code
from envdoc.model.envs import Env

_OF_GYMNASIUM = {"id", "max_episode_steps", "disable_env_checker", "render_mode", "seed", "options"}


def _judge(claim: Claim, documented: Env, ids: Ids) -> Verdict | None:
    name = claim.stated
    if not (env := _made_by_example(claim.value, documented, ids)) or env.code == Code():  # its code was not read
        return None
    options = env.code.reset_options
    if claim.about == "option":
        if options is None:
            return None
        return Verdict(name in options, f"reset reads {', '.join(options) or 'no option'}")
    if name in env.arguments or name in _OF_GYMNASIUM or (claim.about == "argument" and name in (options or [])):
        return Verdict(True)
    may_be_an_attribute = claim.about == "argument" and name in env.code.names
    if env.code.takes_any_kwarg or name in env.code_strings or may_be_an_attribute:
        return None
    return Verdict(False, f"the env neither takes nor mentions it.{suggest(name, env.arguments)}".rstrip("."))


def _made_by_example(id: str | None, env: Env, ids: Ids) -> Env | None:
    """The env that stands for the id of an example. A README may well make other envs than its own."""
    if id is None or id in (env.id, env.spec.name):
        return env
    if made := ids.envs.get(id):
        return made if made.status == "ok" else None
    return env if ids.shares_entry_point(id, env) else None


RULE = ClaimRule(
    name="unknown-argument",
    explanation="A documented argument, or an example's kwarg or reset option, "
    "is one that the env neither takes nor mentions",
    read=arguments.read,
    judge=_judge,
    wording={
        "argument": "there is an argument {stated}",
        "kwarg": "gym.make takes the kwarg {stated}",
        "option": "reset takes the option '{stated}'",
    },
)
