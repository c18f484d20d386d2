"""Where two predictions on one mesh disagree."""

from get_core._support.errors import InputError
from get_core.tasks import TASKS, Prediction, judge
from get_core.tasks.classes.prediction import ClassPrediction
from get_core.tasks.judging import Disagreement


def disagreement(first: Prediction, second: Prediction) -> Disagreement:
    """Classes are matched by name, and those left over by how many vertices they share.

    Targets are matched by name. The descriptors of two models need not be alike to agree.

    Args:
        first: A prediction.
        second: One on the same vertices, for the same task or else also of classes.
    """
    meshes = first.geometry.mesh, second.geometry.mesh
    if meshes[0].vertex_count != meshes[1].vertex_count:
        sizes = " and ".join(f"{mesh.name} has {mesh.vertex_count}" for mesh in meshes)
        raise InputError(f"the predictions must be on the same vertices, but {sizes}")
    of_classes = all(isinstance(x, ClassPrediction) for x in (first, second))
    if first.config.task != second.config.task and not of_classes:
        ours, theirs = (TASKS[x.config.task].does for x in (first, second))
        raise InputError(f"a model that {ours} cannot be compared with one that {theirs}")
    return judge(first).disagreement(second)
