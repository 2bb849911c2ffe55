"""What is learned by looking at each reset and step that a study plays.

A watcher sees the events of the stages that it names, and then reports: it writes its own fields of the draft. It may
read what an earlier stage wrote, but never what another watcher of its list writes, so their order does not matter.
`Matches` is one exception, and `HiddenState`, which needs the agents, the other.
A watcher that wants a run to show its finding offers the event to `subject.best_runs`.
Most of the search's events follow from a restored state. Those never reach `add`, and go to `scout`.
"""

from envdoc.study.watchers.agents import AgentWatch
from envdoc.study.watchers.base import Watcher
from envdoc.study.watchers.code_names import CodeNames
from envdoc.study.watchers.endings import EndingWatch
from envdoc.study.watchers.faults import FaultWatch
from envdoc.study.watchers.matches import Matches
from envdoc.study.watchers.observations import ConstantWatch, ExtremeWatch, RangeWatch, StartWatch
from envdoc.study.watchers.rewards import RewardWatch, TermWatch
from envdoc.study.watchers.sample_stats import SampleStats, StepLength
from envdoc.study.watchers.tags import GoalWatch, HiddenState, OpeningWatch

# For a statistic of random play. These see the sample alone, and report once, before the others.
SAMPLE_WATCHERS: tuple[type[Watcher], ...] = (SampleStats, StepLength, CodeNames, Matches)
# These see the stages that each names.
# They report after the sample, after the experiments on randomness, and after the search.
WATCHERS: tuple[type[Watcher], ...] = (
    AgentWatch,
    StartWatch,
    GoalWatch,
    OpeningWatch,
    HiddenState,
    RewardWatch,
    EndingWatch,
    TermWatch,
    FaultWatch,
    RangeWatch,
    ExtremeWatch,
    ConstantWatch,
)
