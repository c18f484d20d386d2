"""A symmetry test in plain words. The names of the groups come second."""

from viewer.experiment import is_undone
from viewer.results import ModelInfo
from viewer.state import Pose


def sub(number: int) -> str:
    return str(number).translate(str.maketrans("0123456789", "₀₁₂₃₄₅₆₇₈₉"))


def invitation(model: ModelInfo) -> str:
    if model.reads_mesh:
        return "Press R to rotate the mesh, and see whether this answer holds."
    return "Press G to shuffle each point's axes, and see whether this answer holds."


def short_name(pose: Pose) -> str:
    """For a plot's axis, in two lines."""
    if pose.rotates:
        return "rotate and\nshuffle" if pose.regauges else "rotate\nthe mesh"
    if pose.gauge != "none":
        return "shuffle\nin steps" if pose.gauge == "cyclic" else "shuffle by\nany angle"
    if pose.sample_angle:
        return f"one frame\nby {pose.sample_angle:.0f}°"
    return f"all frames\nby {pose.angle:.0f}°"


def what_was_done(pose: Pose, order: int) -> str:
    if is_undone(pose):
        return "Each model on the mesh as it was loaded."
    if pose.gauge == "cyclic":
        turned = f"Each frame turned at random, in steps of {360 / order:.3g}°"
    elif pose.gauge == "any":
        turned = "Each frame turned at random, by any angle"
    elif pose.sample_angle:
        turned = f"One frame turned by {pose.sample_angle:.0f}°"
    elif pose.angle:
        turned = f"All frames turned by {pose.angle:.0f}°"
    else:
        return "The mesh rotated in space. Its shape is the same."
    return (
        f"{turned}, and the mesh rotated." if pose.rotates else f"{turned}. The shape is the same."
    )


def group(pose: Pose, order: int) -> str:
    """What a paper would call the test."""
    if not pose.regauges:
        return "Papers call the rotations of space the group SO(3)."
    if pose.is_cyclic(order):
        return f"Papers call these {order} turns of a frame the group C{sub(order)}."
    return "Papers call all the turns of a frame the group SO(2)."


def percent(share: float) -> str:
    """Two digits, unless it is next to nothing."""
    if share >= 0.995 or not share > 1e-10:
        return f"{share:,.0%}"
    decimals = max(-int(f"{share:.1e}".split("e")[1]) - 1, 0)
    return f"{share:.{decimals}%}"
