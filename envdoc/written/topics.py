"""What a section is about, whatever its heading calls it."""

import re

# The first pattern that fits a heading gives its topic.
TOPICS = {
    "history": r"versions?\b|change ?log|history",
    "episode-end": r"episode.{0,3}end|terminat|truncat|end(ing)? (of|cond)|\bdone\b|time limit|^(the )?end(ing)?s?$",
    "start": r"(?<!quick)(?<!quick[ -])(?<!getting )(?<!get )start|initial",  # not "Quick start" or "Getting started"
    "arguments": r"argument|parameter|kwarg|\bargs\b|configuration|options",
    "observation": r"observation|^states?( space)?$",
    "action": r"\bactions?\b|^controls?$",
    "rewards": r"reward",
    "info": r"^info(rmation)?\b",
    "description": r"descri|overview|about|summary|introduction|^task|^goal",
}


def topic_of(title: str) -> str | None:
    return next((topic for topic, pattern in TOPICS.items() if re.search(pattern, title, re.IGNORECASE)), None)
