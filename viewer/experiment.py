"""The symmetry tests of one scene: the latest trial, its history, and the sweep over angles."""

import time
from collections import deque
from dataclasses import dataclass, replace
from weakref import WeakKeyDictionary

import numpy as np
from scipy.spatial.transform import Rotation

from get_core.symmetries import random_rotation
from viewer.jobs import remote
from viewer.results import Reading, Scene, Source, Trial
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
        # Unfolded, the cards would cover the model or its control.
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
    trial: Trial | None
    history: deque[tuple[Pose, list[Reading]]]
    count: int
    sweep: list[tuple[float, list[Reading]]]

    def are_of(self, scene: Scene) -> bool:
        return scene.source == replace(self.source, geometry_only=scene.source.geometry_only)


_handed_back: WeakKeyDictionary[Worker, Findings] = WeakKeyDictionary()
"""They wait here, as their scene may have to be opened again, which starts a new experiment."""


class Experiment:
    def __init__(self, worker: Worker) -> None:
        self.worker = worker
        self.trial: Trial | None = None
        """The newest one; it lags behind the state's pose while the network runs."""
        self.history: deque[tuple[Pose, list[Reading]]] = deque(maxlen=HISTORY)
        self.count = 0
        self.sweep: list[tuple[float, list[Reading]]] = []
        self._request: Request[Trial] | None = None
        self._arrived = 0.0
        for channel in ("trial", "sweep"):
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
            self.trial, self.history = old.trial, old.history
            self.count, self.sweep = old.count, old.sweep
        # A running trial is left to finish, or nothing would arrive while a slider is dragged.
        if self._request is None or self._request.done:
            self._take(state)
            if state.shuffling and time.monotonic() > self._arrived + DWELL:
                shuffle(state, state.shuffle)
            # A model that decodes its vertices needs a second pass for the record.
            recorded = needs_record or not (state.shuffling or scene.decoded)
            lacking = self.trial is not None and self.trial.layers is None and recorded
            if lacking or not self.is_current(state):
                self._request = self._run(
                    "trial", "Running the network", scene, state.pose, recorded
                )
        if state.plot == "sweep":
            self._continue_sweep(scene)
        else:
            self.worker.cancel("sweep")

    def _run(
        self, channel: str, title: str, scene: Scene, pose: Pose, recorded: bool
    ) -> Request[Trial]:
        job, drawn = remote.trial.run_trial, channel == "trial"
        return self.worker.request(channel, title, job, scene.source, pose, recorded, drawn)

    def _take(self, state: State) -> None:
        request, self._request = self._request, None
        if request is None:
            return
        if request.value is None:
            # It failed, and the session says why. The last pose that has a result comes back.
            state.pose, state.shuffling = self.trial.pose if self.trial else Pose(), False
            return
        trial = request.value
        if self.trial is None or self.trial.pose != trial.pose:
            self._arrived = time.monotonic()
            again = self.history and self.history[-1][0] == trial.pose
            if is_test(trial.pose) and not (again or is_undone(trial.pose)):
                self.history.append((trial.pose, trial.readings))
                self.count += 1
        self.trial = trial

    def _continue_sweep(self, scene: Scene) -> None:
        """One job for each angle, so that the plot fills in and other jobs get their turn."""
        steps = SWEEP_STEPS * max(scene.model.order, 3)
        while len(self.sweep) <= steps:
            pose = Pose(angle=360 * len(self.sweep) / steps)
            title = f"Sweeping, at {pose.angle:.0f}°"
            trial = self._run("sweep", title, scene, pose, False).value
            if trial is None:
                return
            self.sweep.append((pose.angle, trial.readings))
