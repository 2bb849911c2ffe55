"""What a job on an env is asked to do, and what it gives beside the env's record."""

from envdoc.model.base import Depth, Record


class Options(Record):
    depth: Depth = "full"
    steps: int = 2000  # of the sample
    budget: float = 4  # seconds of processor time for the sample; later stages get a share
    policy: str | None = None  # MODULE:function, from a note
    policy_folder: str | None = None  # its module may stand beside the note
    render_mode: str | None = None


class Extras(Record):
    """Results that do not belong in the catalog."""

    pictures: dict[str, str] = {}  # base64
