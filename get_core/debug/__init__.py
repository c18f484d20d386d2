"""From "the model is wrong" to why. docs/debugging-api.md is the manual."""

from get_core.debug.arithmetic import HeadArithmetic, explain_head
from get_core.debug.assertion import assert_equivariant
from get_core.debug.channels import channel_counts, vertex_channel
from get_core.debug.comparison import disagreement
from get_core.debug.diagnosis import Diagnosis, diagnose
from get_core.debug.equivariance import LayerError, equivariance_errors
from get_core.debug.features import RegularField, field_counts, regular_field, value_kernel
from get_core.debug.fields import relative_error, true_values, vertex_errors
from get_core.debug.find import (
    RankedMesh,
    accuracy,
    confused_vertices,
    most_wrong_vertex,
    rank_meshes,
    true_labels,
)
from get_core.debug.findings import Finding
from get_core.debug.global_arithmetic import GlobalArithmetic
from get_core.debug.gradients import Attribution, integrated_gradients
from get_core.debug.heads import HeadProfile, HeadSurvey, head_directions, survey_heads
from get_core.debug.interventions import HeadHarm, Intervention, intervene, rank_heads
from get_core.debug.kinds import dataset_error_kinds, error_kinds
from get_core.debug.rollouts import rollout
from get_core.debug.similar import Place, PlaceIndex
from get_core.tasks.judging import Disagreement
from get_core.tasks.segmentation.kinds import REMEDIES, ErrorKinds

__all__ = [
    "REMEDIES",
    "Attribution",
    "Diagnosis",
    "Disagreement",
    "ErrorKinds",
    "Finding",
    "GlobalArithmetic",
    "HeadArithmetic",
    "HeadHarm",
    "HeadProfile",
    "HeadSurvey",
    "Intervention",
    "LayerError",
    "Place",
    "PlaceIndex",
    "RankedMesh",
    "RegularField",
    "accuracy",
    "assert_equivariant",
    "channel_counts",
    "confused_vertices",
    "dataset_error_kinds",
    "diagnose",
    "disagreement",
    "equivariance_errors",
    "error_kinds",
    "explain_head",
    "field_counts",
    "head_directions",
    "integrated_gradients",
    "intervene",
    "most_wrong_vertex",
    "rank_heads",
    "rank_meshes",
    "regular_field",
    "relative_error",
    "rollout",
    "survey_heads",
    "true_labels",
    "true_values",
    "value_kernel",
    "vertex_channel",
    "vertex_errors",
]
