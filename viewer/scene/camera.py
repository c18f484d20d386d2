"""Turntable arithmetic. The target sits in the middle of the viewport, not of the window."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from viewer.state import Camera, Vector
from viewer.widgets import Rect

FIELD_OF_VIEW = 30.0
FILL = 0.45
"""The radius of the mesh on screen at zoom 1, over the viewport's shorter side."""
UPRIGHT = {"y": np.eye(3), "z": np.eye(3)[[0, 2, 1]] * [[1], [1], [-1]], "x": np.eye(3)[[2, 0, 1]]}
"""For each up axis, the rotation that turns it into y."""


def basis(camera: Camera) -> np.ndarray:
    """Rows right, up and towards the eye."""
    yaw, pitch = np.radians([camera.yaw, camera.pitch])
    right = np.array([np.cos(yaw), 0, -np.sin(yaw)])
    back = np.array([np.sin(yaw) * np.cos(pitch), np.sin(pitch), np.cos(yaw) * np.cos(pitch)])
    return np.array([right, np.cross(back, right), back]) @ UPRIGHT[camera.up]


def vector(values: np.ndarray) -> Vector:
    x, y, z = values.tolist()
    return x, y, z


def orbit(camera: Camera, across: float, down: float) -> Camera:
    pitch = float(np.clip(camera.pitch + down, -89, 89))
    return replace(camera, yaw=(camera.yaw - across) % 360, pitch=pitch)


def facing(camera: Camera, point: np.ndarray, normal: np.ndarray, zoom: float) -> Camera:
    x, y, z = UPRIGHT[camera.up] @ normal
    yaw, pitch = np.degrees([np.arctan2(x, z), np.arcsin(np.clip(y, -0.98, 0.98))]).tolist()
    return replace(camera, target=vector(point), yaw=yaw, pitch=pitch, zoom=zoom)


def between(start: Camera, end: Camera, share: float) -> Camera:
    return replace(
        end,
        target=vector(np.add(start.target, share * np.subtract(end.target, start.target))),
        yaw=start.yaw + share * ((end.yaw - start.yaw + 180) % 360 - 180),
        pitch=start.pitch + share * (end.pitch - start.pitch),
        zoom=start.zoom * (end.zoom / start.zoom) ** share,
    )


class Framing(NamedTuple):
    """Fits a mesh into its room more closely than its bounding sphere does."""

    zoom: float = 1.0
    drop: float = 0.0
    """How far down the mesh is moved, in the mesh's units at zoom 1."""

    @staticmethod
    def of(radius: float, girth: float, viewport: Rect, free: Rect) -> "Framing":
        """`girth` is the radius about the up axis, and `free` the rows that nothing covers."""
        usual = max(FILL * min(viewport.width, viewport.height), 1)
        room = max(0.485 * min(free.height, 0.95 * viewport.width * radius / girth), 1)
        return Framing(room / usual, (free.centre[1] - viewport.centre[1]) * radius / room)

    def __call__(self, camera: Camera) -> Camera:
        target = camera.target + self.drop / camera.zoom * basis(camera)[1]
        return replace(camera, target=vector(target), zoom=self.zoom * camera.zoom)


class Lens:
    """A camera in a window: where things land on screen."""

    def __init__(self, camera: Camera, radius: float, window: Rect, viewport: Rect) -> None:
        self.window, self.basis = window, basis(camera)
        self.focal = window.height / 2 / np.tan(np.radians(FIELD_OF_VIEW / 2))
        room = max(FILL * min(viewport.width, viewport.height), 1)
        distance = radius * np.hypot(self.focal / room, 1) / camera.zoom
        self.pixel = distance / self.focal
        """The length at the target that one pixel covers."""
        across, down = np.subtract(viewport.centre, window.centre) * self.pixel
        self.eye = camera.target + np.array([-across, down, distance]) @ self.basis

    def view_matrix(self) -> np.ndarray:
        return np.r_[np.c_[self.basis, -self.basis @ self.eye], [[0, 0, 0, 1]]]

    def project(self, points: np.ndarray) -> np.ndarray:
        local = (points - self.eye) @ self.basis.T
        depth = np.maximum(-local[..., 2:], 1e-9)
        return self.window.centre + self.focal * local[..., :2] * [1, -1] / depth
