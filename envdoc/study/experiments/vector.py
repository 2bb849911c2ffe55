"""What an id's vector env is like. One that is written apart from the plain env may have other spaces."""

import gymnasium as gym

from envdoc.model.envs import Vectorised
from envdoc.model.features import Space
from envdoc.study.adapters.base import AnyEnv
from envdoc.study.play import spaces
from envdoc.study.play.apis.vector_env import FirstCopy
from envdoc.study.play.subject import Subject


def first_copy(env: AnyEnv) -> FirstCopy | None:
    """The vector env that is played, if it is one."""
    while isinstance(env, gym.Wrapper):
        env = env.env
    return env if isinstance(env, FirstCopy) else None


def described(copies: FirstCopy) -> Vectorised:
    def summary(role: str) -> Space:
        space = getattr(copies, f"{role}_space")
        return spaces.summary(space, [leaf.feature for leaf in spaces.leaves(space, role)])

    return Vectorised(
        observation_space=summary("observation"), action_space=summary("action"), autoreset=copies.autoreset
    )


def beside_the_plain_env(subject: Subject) -> Vectorised | None:
    plain = subject.env.observation_space, subject.env.action_space
    with subject.beside(subject.setting.make_vector) as other:
        if not (copies := first_copy(other.env)):
            return None
        is_other = (copies.observation_space, copies.action_space) != plain
        return described(copies).model_copy(update={"has_other_spaces": is_other})
