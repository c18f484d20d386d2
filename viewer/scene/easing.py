"""Eases the frames, the mesh and the camera towards the state, so that changes can be followed."""

import time
from dataclasses import replace

import numpy as np
from scipy.spatial.transform import Rotation

from viewer.results import Scene
from viewer.scene.camera import between
from viewer.state import Camera, Pose, State


def ease(share: float) -> float:
    return share * share * (3 - 2 * share)


class Easing:
    """`angles`, `rotation` and `camera` are what is on screen now."""

    def __init__(self, duration: float = 0.45) -> None:
        self.duration = duration
        self.angles, self.rotation, self._camera = np.zeros(0), Rotation.identity(), Camera()
        self.fit = 1.0
        """What a zoom of 1 stands for."""
        self.turned, self.flown = 1.0, 1.0
        """How much of the change of pose, and of the camera's flight, is done."""
        self._scene: Scene | None = None
        self._pose, self._pose_began = Pose(), -np.inf
        self._start = self._end = (self.angles, self.rotation)
        self._take_off, self._flight_began = self._camera, -np.inf

    @property
    def camera(self) -> Camera:
        return replace(self._camera, zoom=self.fit * self._camera.zoom)

    @property
    def moving(self) -> bool:
        return min(self.turned, self.flown) < 1

    def fly(self, state: State, camera: Camera) -> None:
        """Set the state's camera, and get there smoothly."""
        self._take_off, self._flight_began, state.camera = self._camera, time.monotonic(), camera

    def update(self, state: State, scene: Scene) -> None:
        pose = state.pose
        if scene is not self._scene or pose != self._pose:
            angles = pose.angles(len(scene.samples), scene.model.order)
            self._end = angles, Rotation.from_matrix(pose.matrix())
            # A slider's own movement is animation enough.
            same = replace(pose, angle=0, sample=0, sample_angle=0)
            dragged = pose.regauges and same == replace(
                self._pose, angle=0, sample=0, sample_angle=0
            )
            smooth = scene is self._scene and not dragged
            self._start = (self.angles, self.rotation) if smooth else self._end
            self._scene, self._pose = scene, pose
            self._pose_began = time.monotonic() if smooth else -np.inf
        self.turned, self.flown = self._share(self._pose_began), self._share(self._flight_began)
        (start, start_rotation), (end, end_rotation) = self._start, self._end
        left = 1 - self.turned
        self.angles = end - left * np.angle(np.exp(1j * (end - start)))
        self.rotation = (start_rotation * end_rotation.inv()) ** left * end_rotation
        flying = self.flown < 1
        self._camera = between(self._take_off, state.camera, self.flown) if flying else state.camera

    def _share(self, began: float) -> float:
        return ease(min((time.monotonic() - began) / self.duration, 1.0)) if self.duration else 1.0
