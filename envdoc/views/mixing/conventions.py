"""Compares what two sides' numbers mean: targets or changes, the kind of rotation, and which way a gripper opens."""

import re
from collections import defaultdict
from collections.abc import Iterator

from envdoc.model.datasets import Motion, dimension
from envdoc.views.mixing.vectors import Obstacle, Pair, Vector

NEAR_AN_END = 0.25  # of a gripper's range
LEANS, MIRRORS = 0.15, 0.15  # how far a mean lies from the middle of the range, and from the other's mirror image
_EULER = "Euler angles"
_ROTATION_TYPES = {
    "quaternion": "a quaternion",
    "axis_angle": "an axis-angle vector",
    "rotation_6d": "a 6D rotation",
    "matrix": "a matrix",
}
_ROTATION_NAMES = {  # matched against the words of a vector's names, with a comma after each name
    r"\bquat|\bq ?w\b": "a quaternion",
    r"\baxis ?angle|\brot ?vec": "an axis-angle vector",
    r"\b6 d\b": "a 6D rotation",
    r"\beuler|\brpy\b|\bd?roll,[^,]*\bd?pitch,[^,]*\bd?yaw,": _EULER,
}
_JOINT = re.compile(r"shoulder|elbow|wrist|hip|knee|ankle|waist|neck|head|torso|joint|motor")
_GRIPPER = re.compile(r"grip|\bjaw|\bclaw")


def motions(a: Vector, b: Vector, pairs: list[Pair]) -> tuple[list[Pair], list[Obstacle]]:
    """The pairs whose values can be compared, and how absolute targets meet deltas in the others."""
    by_words: dict[tuple[str, str], list[Pair]] = defaultdict(list)
    unknown = []
    for row, other in pairs:
        ours, theirs = _motion(a, row), _motion(b, other)
        if not (ours and theirs):
            unknown.append(row)
        elif ours[0] != theirs[0]:
            by_words[" ".join(ours), " ".join(theirs)].append((row, other))
    found = [
        Obstacle("motion", a.key, f"{a.listed([row for row, _ in some])}: {ours}, but {theirs}.")
        for (ours, theirs), some in by_words.items()
    ]
    if unknown and a.key.startswith("action"):  # a state is absolute unless a file says otherwise
        which = a.key if len(unknown) == len(pairs) else a.listed(unknown)
        found.append(Obstacle("motion", a.key, f"Whether both give {which} as targets, or both as changes.", False))
    differing = {pair for some in by_words.values() for pair in some}
    return [pair for pair in pairs if pair not in differing], found


def _motion(vector: Vector, row: int) -> tuple[Motion, str] | None:
    """Whether a dimension is absolute or a delta, and how that is known."""
    if (part := vector.slice_at(row)) and part.motion:
        return part.motion, f"in {vector.side} (its slices say so)"
    if motion := vector.column and vector.column.motions.get(row):
        followed = "the state" if motion == "absolute" else "the state's change"
        return motion, f"in {vector.side} (its frames follow {followed})"
    return None


def rotations(a: Vector, b: Vector) -> Iterator[Obstacle]:
    ours, theirs = _rotations(a), _rotations(b)
    if ours and theirs:
        if _EULER in ours | theirs:  # names don't tell the order of the angles, so they agree with any
            ours, theirs = ({kind.partition(" (")[0] for kind in kinds} for kinds in (ours, theirs))
        if ours != theirs:
            said = [f"{' and '.join(sorted(kinds))} in {one.side}" for kinds, one in ((ours, a), (theirs, b))]
            yield Obstacle("rotation", a.key, f"{a.key} gives a rotation as {said[0]}, but as {said[1]}.")
    elif kinds := ours or theirs:
        knowing, silent = (a, b) if ours else (b, a)
        message = f"Whether {silent.side} gives a rotation in {silent.key} as {' and '.join(sorted(kinds))}"
        yield Obstacle("rotation", a.key, f"{message}, as {knowing.side} does.", known=False)
    elif a.size >= 6 and not all(_is_of_joints(one) for one in (a, b)):  # a pose takes six numbers
        yield Obstacle("rotation", a.key, f"Whether {a.key} holds a rotation, and of which kind.", known=False)


def _rotations(vector: Vector) -> set[str]:
    """The kinds of rotation that the slices state, or else that the names tell."""
    stated = {part.rotation_type for part in vector.slices if part.rotation_type}
    if stated:
        return {_ROTATION_TYPES.get(kind) or re.sub(r"euler_angles_(\w+)", rf"{_EULER} (\1)", kind) for kind in stated}
    names = [" ".join(vector.words(row)) for row in sorted(vector.feature.labels)]
    text = "".join(f"{name}," for name in names if "quat" in name or not _JOINT.search(name))
    return {kind for pattern, kind in _ROTATION_NAMES.items() if re.search(pattern, text)}


def _is_of_joints(vector: Vector) -> bool:
    return sum(bool(_JOINT.search(vector.name(row).lower())) for row in range(vector.feature.rows)) > vector.size / 2


def grippers(a: Vector, b: Vector, pairs: list[Pair]) -> Iterator[Obstacle]:
    for row, other in pairs:
        if _is_gripper(a, row) or _is_gripper(b, other):
            name = dimension(a.feature, row) if a.name(row) or not b.name(other) else dimension(b.feature, other)
            is_flipped, evidence = _is_flipped(a, row, b, other)
            if is_flipped:
                yield Obstacle("gripper", a.key, f"The gripper, {name}, seems flipped: {evidence}.")
            elif is_flipped is None:
                yield Obstacle("gripper", a.key, f"Whether the gripper, {name}, opens the same way in both.", False)


def _is_gripper(vector: Vector, row: int) -> bool:
    is_left_unscaled = vector.mask == [True] * row + [False] and row > 0  # as OpenVLA leaves its gripper
    return is_left_unscaled or bool(_GRIPPER.search(" ".join(vector.words(row))))


def _is_flipped(a: Vector, row: int, b: Vector, other: int) -> tuple[bool | None, str]:
    """By the names, else by where episodes start, else by where it mostly is. The last can only raise a doubt."""
    named = [re.search(r"open|clos", name.lower()) for name in (a.name(row), b.name(other))]
    if named[0] and named[1]:
        return named[0][0] != named[1][0], f"it is {a.name(row)} in {a.side}, and {b.name(other)} in {b.side}"
    ours, theirs = _start(a, row), _start(b, other)
    if ours and theirs:
        return ours != theirs, f"episodes start near its {ours} in {a.side}, and near its {theirs} in {b.side}"
    one, two = _place(a, row, a.at(row).get("mean")), _place(b, other, b.at(other).get("mean"))
    if one is not None and two is not None and min(abs(one - 0.5), abs(two - 0.5)) > LEANS > abs(one + two - 1):
        return True, f"its mean is {one:.0%} of the way from min to max in {a.side}, and {two:.0%} in {b.side}"
    return None, ""


def _start(vector: Vector, row: int) -> str | None:
    """The end of its range at which a dimension is as most episodes start, if there is one."""
    if not (vector.column and vector.column.starts):
        return None
    low, high = (_place(vector, row, value) for value in vector.column.starts[row])
    if low is None or high is None:
        return None
    return "minimum" if high < NEAR_AN_END else "maximum" if low > 1 - NEAR_AN_END else None


def _place(vector: Vector, row: int, value: float | None) -> float | None:
    """Where a value lies in a dimension's range, from 0 to 1."""
    at = vector.at(row)
    low, high = at.get("min", at.get("q01", 0)), at.get("max", at.get("q99", 0))
    return (value - low) / (high - low) if value is not None and high > low else None
