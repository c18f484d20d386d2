"""What a survey of heads finds, in figures and in words."""

import math
from dataclasses import dataclass, field

import numpy as np

from get_core._support.task_names import TaskName
from get_core.debug.heads.landmarks import LANDMARKS
from get_core.debug.heads.looks import Look
from get_core.tasks import TASKS

_ALMOST_UNIFORM, _DIRECTED, _STRONGLY_DIRECTED = 0.05, 0.1, 0.3
_SLIGHT_REACH, _CLEAR_REACH = 0.03, 0.1
_SMALLEST_PART, _SMALLEST_LINK, _SMALLEST_CROSSING = 0.01, 0.03, 0.1
_SMALLEST_FIND, _SMALLEST_FAVOUR, _FEWEST_SEEKING = 0.2, 2.0, 0.1
_CHANGES: dict[TaskName, str] = {
    "segmentation": "relabels {:.1%} of the surface",
    "classification": "moves {:.1%} of the probability",
    "parts": "joins or separates {:.1%} of nearby points",
    "regression": "changes the output by {:.1%}",
}


@dataclass(frozen=True, eq=False, repr=False)
class HeadProfile(Look):
    """Where one head looks, and how much it matters. NaN is not measured."""

    layer: str
    head: int
    scored: bool
    """False in a convolution, which is uniform already."""
    change: float
    """How much of the answer changes if it alone is made uniform; see docs/attention.md."""
    harm: float
    """The rise in the error if it is muted, as in `rank_heads`. It needs a truth."""
    task: TaskName
    class_names: tuple[str, ...]

    def __repr__(self) -> str:
        return f"HeadProfile({self.layer!r}, {self.head}: {self.sentence})"

    @property
    def link(self) -> tuple[str, str, float, float] | None:
        """The part that most favours another, that other, its share, and its share if uniform."""
        if not self.parts.size:
            return None
        area = self.parts.sum(1, keepdims=True)
        shares, usual = (x / area.clip(min=1e-30) for x in (self.parts, self.uniform_parts))
        excess = (shares - usual) * (area > _SMALLEST_PART) * (1 - np.eye(len(area)))
        pair = np.unravel_index(excess.argmax(), excess.shape)
        if excess[pair] < _SMALLEST_LINK:
            return None
        source, target = (self.class_names[index] for index in pair)
        return source, target, float(shares[pair]), float(usual[pair])

    @property
    def is_global(self) -> bool:
        return bool(self.landmarks.size)

    @property
    def finds(self) -> tuple[str, float, float] | None:
        """The place that a global head most favours, its share, and its share if uniform.

        It is a landmark or a named part, with a fifth of the weight and twice its uniform share.
        """
        if not self.is_global:
            return None
        found = [
            (name, share / seeking, usual / seeking)
            for name, (share, usual, seeking) in zip(LANDMARKS, self.landmarks, strict=True)
            if seeking >= _FEWEST_SEEKING
        ]
        for index, name in enumerate(self.class_names if self.parts.size else ()):
            shares, usual = (np.delete(x, index, axis=0) for x in (self.parts, self.uniform_parts))
            if (seeking := usual.sum()) >= _FEWEST_SEEKING:
                seen = shares[:, index].sum() / seeking, usual[:, index].sum() / seeking
                found.append((f"the {name}", *seen))
        clear = [
            (name, float(share), float(usual))
            for name, share, usual in found
            if share >= max(_SMALLEST_FIND, _SMALLEST_FAVOUR * usual) and usual > 0
        ]
        # Its term in the divergence from uniform, which prefers a small place to one that holds it.
        return max(clear, key=lambda x: x[1] * math.log(x[1] / x[2]), default=None)

    @property
    def sentence(self) -> str:
        if not self.scored:
            text = "A convolution: it has no scores, so it is uniform already"
        elif math.isnan(self.change):
            text = self._looks()
        else:
            text = f"{self._looks()}; making it uniform {_CHANGES[self.task].format(self.change)}"
        return f"{text}." if math.isnan(self.harm) else f"{text}. Muting it {self._costs()}."

    def _looks(self) -> str:
        if self.departure < _ALMOST_UNIFORM:
            return "Almost uniform"
        if finds := self.finds:
            return f"Finds {finds[0]} ({finds[1]:.0%} of the weight, uniform {finds[2]:.0%})"
        ways = []
        if (shift := abs(self.reach - 1)) >= _SLIGHT_REACH:
            way = "near" if self.reach < 1 else "far"
            ways.append(way if shift >= _CLEAR_REACH else f"slightly {way}")
        if self.directedness >= _DIRECTED:
            strong = self.directedness >= _STRONGLY_DIRECTED
            ways.append("strongly to one side" if strong else "to one side")
        text = f"Looks {' and '.join(ways)}" if ways else "Looks all round"
        if link := self.link:
            source, target, share, usual = link
            shares = f"{share:.0%} of the weight, uniform {usual:.0%}"
            return f"{text}, notably from {source} to {target} ({shares})"
        if abs(self.crossing - 1) > _SMALLEST_CROSSING:
            return f"{text}, giving other parts {self.crossing:.1f} times their uniform share"
        return text

    def _costs(self) -> str:
        points, fields = f"{abs(100 * self.harm):.1f}", TASKS[self.task].measure == "error"
        if points == "0.0":
            return "adds no error" if fields else "costs no accuracy"
        if fields:
            return f"{'raises' if self.harm > 0 else 'lowers'} the error by {points} points"
        return f"{'costs' if self.harm > 0 else 'gains'} {points} points of accuracy"


@dataclass(frozen=True, eq=False, repr=False)
class HeadSurvey:
    """Every head, in the model's order. Over several meshes, each figure is their mean."""

    heads: list[HeadProfile]
    change: float
    """With every head uniform at once."""
    error: float
    """One less the accuracy, or the relative error of fields, as trained. NaN without a truth."""
    uniform_error: float
    """The same with every head uniform."""
    meshes: int = 1
    notes: list[str] = field(default_factory=list)
    """The meshes and labels of a folder that were passed over, and why."""
    counted: str = ""
    """What the accuracy is a share of, such as "vertices"."""

    def __repr__(self) -> str:
        return f"HeadSurvey({len(self.heads)} heads, meshes={self.meshes}: {self.sentence})"

    def __str__(self) -> str:
        lines = [f"{x.layer}, head {x.head}: {x.sentence}" for x in self.heads]
        return "\n".join([self.sentence, *self.notes, *lines])

    @property
    def sentence(self) -> str:
        """What making every head uniform does."""
        if not any(head.scored for head in self.heads):
            return "Every layer is a convolution, so making every head uniform changes nothing."
        task, before, after = self.heads[0].task, self.error, self.uniform_error
        text = f"Making every head uniform {_CHANGES[task].format(self.change)}"
        if math.isnan(before):
            return f"{text}."
        if TASKS[task].measure == "error":
            return f"{text}, and takes the error from {before:.1%} to {after:.1%}."
        share = f"of {self.counted}"
        if self.meshes > 1 and not TASKS[task].whole_mesh:
            share += ", as a mean over the meshes"
        if f"{before:.1%}" == f"{after:.1%}":
            return f"{text}, and leaves accuracy at {1 - before:.1%} {share}."
        return f"{text}, and takes accuracy from {1 - before:.1%} to {1 - after:.1%} {share}."
