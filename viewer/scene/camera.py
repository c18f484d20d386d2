"""Turntable arithmetic. The target sits in the middle of the viewport, not of the window."""

from dataclasses import replace

import numpy as np

from viewer.state import UPRIGHT, Camera, Vector
from viewer.widgets import Rect

FIELD_OF_VIEW = 30.0
FILL = 0.45
"""The radius of the mesh on screen at zoom 1, over the viewport's shorter side."""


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


def close_fit(radius: float, girth: float, viewport: Rect) -> float:
    """The zoom at which a mesh fills the viewport. `girth` is its radius about the up axis."""
    usual = max(FILL * min(viewport.width, viewport.height), 1)
    return max(0.495 * min(viewport.height, 0.95 * viewport.width * radius / girth), 1) / usual


class Lens:
    """A camera in a window: where things land on screen."""

    def __init__(self, camera: Camera, radius: float, window: Rect, viewport: Rect) -> None:
        self.window, self.basis = window, camera.basis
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
