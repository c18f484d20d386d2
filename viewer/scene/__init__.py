"""What is drawn in 3D: the picture, its marks, the camera, and Polyscope's stage."""

from viewer.scene.camera import Lens
from viewer.scene.focus import Disc, Focus
from viewer.scene.picture import Arrows, Dots, Lines, Picture

__all__ = ["Arrows", "Disc", "Dots", "Focus", "Lens", "Lines", "Picture"]
