"""The symmetry tests of one scene: the latest one, its history, and the sweep over angles."""

import time
from collections import deque
from dataclasses import dataclass, replace
from weakref import WeakKeyDictionary

import numpy as np
from scipy.spatial.transform import Rotation

from get_core._support.symmetries import random_rotation
from viewer.jobs import remote
from viewer.results import Measurement, Scene, Source, SymmetryTest
from viewer.state import Pose, Shuffle, State
from viewer.worker import Request, Worker

HISTORY = 12
SWEEP_STEPS = 4
"""Angles tried for each 360° / N."""
DWELL = 0.7
"""Seconds that a shuffled result stays before the next, so that it can be read."""
ROUNDING = 1e-4
"""Below this, a change of the output is float32 rounding."""


def shuffle(state: State, kind: Shuffle) -> None:
    """Start one random test, from the surface as loaded."""
    if not is_test(state.pose):
        # Unfolded, the notices would leave the model and its control little room.
        state.show_warnings = state.show_notes = False
    rng = np.random.default_rng([state.pose.seed, 1])
    seed, state.shuffle = int(rng.integers(2**31)), kind
    if kind == "rotation":
        x, y, z = Rotation.from_matrix(random_rotation(rng)).as_rotvec(degrees=True).tolist()
        state.pose = Pose("cyclic" if state.rotate_with_gauge else "none", seed, rotation=(x, y, z))
    else:
        state.pose = Pose(kind, seed)


def reset(state: State) -> None:
    state.pose, state.shuffling = Pose(seed=state.pose.seed), False


def undone(pose: Pose) -> Pose:
    """A test of the same kind by whole turns, which shows each model as it was before the test."""
    return Pose(
        seed=pose.seed, sample_angle=360.0 * pose.regauges, rotation=(0, 360.0 * pose.rotates, 0)
    )


def is_test(pose: Pose) -> bool:
    return pose.regauges or pose.rotates


def is_undone(pose: Pose) -> bool:
    return is_test(pose) and pose == undone(pose)


@dataclass(frozen=True, eq=False)
class Findings:
    """An experiment's results, set aside while the course runs tests of its own."""

    source: Source
    symmetry_test: SymmetryTest | None
    history: deque[tuple[Pose, list[Measurement]]]
    count: int
    sweep: list[tuple[float, list[Measurement]]]

    def are_of(self, scene: Scene) -> bool:
        return scene.source == replace(self.source, geometry_only=scene.source.geometry_only)


_handed_back: WeakKeyDictionary[Worker, Findings] = WeakKeyDictionary()
"""They wait here, as their scene may have to be opened again, which starts a new experiment."""


class Experiment:
    def __init__(self, worker: Worker) -> None:
        self.worker = worker
        self.trial: SymmetryTest | None = None
        """The newest one; it lags behind the state's pose while the network runs."""
        self.history: deque[tuple[Pose, list[Measurement]]] = deque(maxlen=HISTORY)
        self.count = 0
        self.sweep: list[tuple[float, list[Measurement]]] = []
        self._request: Request[SymmetryTest] | None = None
        self._arrived = 0.0
        for channel in ("symmetry test", "sweep"):
            worker.cancel(channel)

    def set_aside(self, scene: Scene | None) -> Findings | None:
        if (waiting := _handed_back.pop(self.worker, None)) is not None or scene is None:
            return waiting
        return Findings(scene.source, self.trial, self.history, self.count, self.sweep)

    def hand_back(self, findings: Findings) -> None:
        """They count again from the next update, if that is of their scene."""
        _handed_back[self.worker] = findings

    def is_current(self, state: State) -> bool:
        if self.trial is None:
            return not is_test(state.pose)
        return self.trial.pose == state.pose

    def update(self, state: State, scene: Scene, needs_record: bool) -> None:
        if (old := _handed_back.pop(self.worker, None)) is not None and old.are_of(scene):
            self.trial, self.history = old.symmetry_test, old.history
            self.count, self.sweep = old.count, old.sweep
        # A running test is left to finish, or nothing would arrive while a slider is dragged.
        if self._request is None or self._request.done:
            self._take(state)
            if state.shuffling and time.monotonic() > self._arrived + DWELL:
                shuffle(state, state.shuffle)
            # A model that decodes its vertices needs a second pass for the record.
            recorded = needs_record or not (state.shuffling or scene.decoded)
            lacking = self.trial is not None and self.trial.layers is None and recorded
            if lacking or not self.is_current(state):
                self._request = self._run(
                    "symmetry test", "Running the network", scene, state.pose, recorded
                )
        if state.plot == "sweep":
            self._continue_sweep(scene)
        else:
            self.worker.cancel("sweep")

    def _run(
        self, channel: str, title: str, scene: Scene, pose: Pose, recorded: bool
    ) -> Request[SymmetryTest]:
        job, drawn = remote.symmetry.run_test, channel == "symmetry test"
        return self.worker.request(channel, title, job, scene.source, pose, recorded, drawn)

    def _take(self, state: State) -> None:
        request, self._request = self._request, None
        if request is None:
            return
        if request.value is None:
            # It failed, and the session says why. The last pose that has a result comes back.
            state.pose, state.shuffling = (
                self.trial.pose if self.trial else Pose(),
                False,
            )
            return
        symmetry_test = request.value
        if self.trial is None or self.trial.pose != symmetry_test.pose:
            self._arrived = time.monotonic()
            again = self.history and self.history[-1][0] == symmetry_test.pose
            if is_test(symmetry_test.pose) and not (again or is_undone(symmetry_test.pose)):
                self.history.append((symmetry_test.pose, symmetry_test.readings))
                self.count += 1
        self.trial = symmetry_test

    def _continue_sweep(self, scene: Scene) -> None:
        """One job for each angle, so that the plot fills in and other jobs get their turn."""
        steps = SWEEP_STEPS * max(scene.model.order, 3)
        while len(self.sweep) <= steps:
            pose = Pose(angle=360 * len(self.sweep) / steps)
            title = f"Sweeping, at {pose.angle:.0f}°"
            symmetry_test = self._run("sweep", title, scene, pose, False).value
            if symmetry_test is None:
                return
            self.sweep.append((pose.angle, symmetry_test.readings))
