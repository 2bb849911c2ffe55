"""A dataset's figures and unusual episodes in words, the same on its page and in `show`."""

from collections import defaultdict

from envdoc.model.datasets import Dataset, Episodes, Unusual, without_misfits
from envdoc.plumbing import wording


def figure(value: float | None) -> str:
    """A number for a reader, with separators where it is large."""
    text = wording.number(value)
    return f"{int(text):,}" if text.removeprefix("-").isdigit() else text


def duration(seconds: float | None) -> str:
    if seconds is None or seconds >= 1e15:
        return wording.UNKNOWN
    whole = round(seconds)
    return f"{whole // 3600:,}:{whole // 60 % 60:02}:{whole % 60:02}"


def episode_lengths(listed: Episodes) -> str:
    if listed.shortest == listed.longest:
        return wording.count(listed.longest, "frame")
    return f"{listed.shortest:,} to {listed.longest:,} frames, with a median of {figure(listed.median)}"


def unusual_episodes(dataset: Dataset) -> dict[int, str]:
    """Why each unusual episode is so, in the order of their indices."""
    reasons = defaultdict(list)
    for episode in (*(dataset.listed.unusual if dataset.listed else ()), *dataset.outliers):
        reasons[episode.index].append(_reason(episode, dataset))
    return {index: " ".join(reasons[index]) for index in sorted(reasons)}


def _reason(episode: Unusual, dataset: Dataset) -> str:
    value, usual = figure(episode.value), figure(episode.usual)
    match episode.reason:
        case "empty":
            return "It has no frames."
        case "short" | "long":
            others = dataset.listed and dataset.listed.usual
            against = f", against {' to '.join(dict.fromkeys(map(figure, others)))} in the usual ones" if others else ""
            return f"It is {episode.reason}: {wording.count(int(episode.value or 0), 'frame')}{against}."
        case "still" if not episode.value:
            return f"It stands still: its {episode.column} never changes."
        case "still":
            return f"It stands still: its {episode.column}'s ranges add up to {value}, against a median of {usual}."
        case "far":
            where = _dimension(episode, dataset)
            return f"It lies far from the rest: {where} has a mean of {value}, against a median of {usual}."


def _dimension(episode: Unusual, dataset: Dataset) -> str:
    feature = next((without_misfits(one) for one in dataset.features if one.key == episode.column), None)
    label = feature.labels.get(episode.row or 0) if feature and feature.stats else None
    return f"{episode.column}[{episode.row}]" + (f" ({label.name})" if label else "")
