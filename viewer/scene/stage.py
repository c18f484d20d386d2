"""Puts a `Picture` on screen with Polyscope, sending only what has changed."""

from dataclasses import fields
from typing import Any

import numpy as np

from viewer.results import Canvas, Scene
from viewer.results.canvas import Coated
from viewer.scene.arrows import arrow_mesh
from viewer.scene.camera import Lens
from viewer.scene.crisp import tiles
from viewer.scene.picture import Arrows, Lines, Mark, Picture, Solid
from viewer.theme import Colour, Theme
from viewer.widgets.gui import ps

EXPOSURE = 1.1
"""Polyscope brightens the whole scene by this factor."""
FACETED_BELOW = 600
"""Smooth shading would hide the shape of a mesh with fewer faces."""


def linear(colour: Colour | np.ndarray) -> np.ndarray:
    """A lit material and the background take linear colours; the flat material takes sRGB."""
    return np.asarray(colour, dtype=np.float32).clip(0, 1) ** 2.2


class Stage:
    """One mesh and its marks. Stages with different names can share the window."""

    def __init__(self, name: str = "main") -> None:
        self.name = name
        self.scene: Scene | None = None
        self.picture: Picture | None = None
        self.transform = np.eye(4)
        self._canvas: Canvas | None = None
        self._mesh: Any = None
        self._marks: dict[str, tuple[Mark, Any]] = {}
        self.twin: Stage | None = None
        self._wall: Any = None
        """The slice plane that keeps one of two twins on its own side."""

    def show(self, scene: Scene, picture: Picture, theme: Theme) -> None:
        canvas = picture.canvas or scene.working
        if self.scene is None or canvas is not self._canvas:
            self.clear()
            self._set_canvas(scene, canvas)
        self.scene = scene
        old, self.picture = self.picture, picture
        if old is None or not _same_colours(old, picture):
            self._colour(canvas, picture, old)
        if old is None or old.wireframe != picture.wireframe:
            self._mesh.set_edge_color(linear(theme.ink))
            self._mesh.set_edge_width(0.6 if picture.wireframe else 0.0)
        wanted = {name: mark for name, mark in picture.marks.items() if len(mark.points)}
        self._mesh.set_enabled(not any(isinstance(x, Coated) for x in wanted.values()))
        for name in self._marks.keys() - wanted.keys():
            self._marks.pop(name)[1].remove()
        for name, mark in wanted.items():
            if name not in self._marks or not _same(self._marks[name][0], mark):
                self._marks[name] = mark, self._register(name, mark, scene)
        if picture.twin is None:
            self._end_twin()
        else:
            self._show_twin(scene, picture.twin, theme)
        ps.request_redraw()

    def _colour(self, canvas: Canvas, picture: Picture, old: Picture | None) -> None:
        mesh, colours = self._mesh, linear(picture.colours)
        if picture.margins is not None:
            faces = None if picture.face_colours is None else linear(picture.face_colours)
            corners, texture = tiles(canvas.faces, colours, picture.margins, faces)
            mesh.remove_all_quantities()
            mesh.add_parameterization_quantity("tiles", corners, defined_on="corners")
            mesh.add_color_quantity(
                "crisp",
                texture,
                defined_on="texture",
                param_name="tiles",
                image_origin="lower_left",
                filter_mode="nearest",
                enabled=True,
            )
        elif old is None or old.margins is not None or old.on_faces != picture.on_faces:
            mesh.remove_all_quantities()
            place = "faces" if picture.on_faces else "vertices"
            mesh.add_color_quantity("colour", colours, defined_on=place, enabled=True)
        else:
            mesh.get_quantity_buffer("colour", "colors").update_data_from_host(colours)

    def split(self, lens: Lens, divide: float, shift: float) -> None:
        """Draw the twin `shift` pixels to the right, and part the two at the column `divide`."""
        if self.twin is None:
            return
        right, _, back = lens.basis
        # A shear along the line of sight moves the image without changing the angle of view.
        shear = np.eye(4)
        shear[:3, :3] -= shift / lens.focal * np.outer(right, back)
        shear[:3, 3] = shift / lens.focal * (lens.eye @ back) * right
        if not np.array_equal(transform := shear @ self.transform, self.twin.transform):
            self.twin.place(transform)
            normal = right + (divide - lens.window.centre[0]) / lens.focal * back
            self._wall.set_pose(lens.eye, -normal)
            self.twin._wall.set_pose(lens.eye, normal)

    def _show_twin(self, scene: Scene, picture: Picture, theme: Theme) -> None:
        if self.twin is None:
            self.twin = Stage(f"{self.name}/twin")
            for stage in (self, self.twin):
                stage._wall = ps.add_slice_plane(stage.name)
                stage._wall.set_draw_plane(False)
                stage._wall.set_draw_widget(False)
        self.twin.show(scene, picture, theme)
        for stage, other in ((self, self.twin), (self.twin, self)):
            for structure in stage._structures():
                structure.set_ignore_slice_plane(other.name, True)

    def _end_twin(self) -> None:
        if self.twin is not None:
            self.twin.clear()
            self.twin._wall.remove()
            self._wall.remove()
            self.twin = self._wall = None

    def place(self, transform: np.ndarray) -> None:
        """Move the mesh and its marks as one."""
        if not np.array_equal(transform, self.transform):
            self.transform = transform
            for structure in self._structures():
                structure.set_transform(transform)
            ps.request_redraw()

    def to_world(self, points: np.ndarray) -> np.ndarray:
        return points @ self.transform[:3, :3].T + self.transform[:3, 3]

    def pick(self, x: float, y: float) -> int | None:
        """The working vertex nearest under a pixel. A mark counts as the surface beneath it."""
        hit = ps.pick(screen_coords=(x, y))
        if self.twin is not None and hit.structure_name.startswith(f"{self.twin.name}/"):
            return self.twin.pick(x, y)
        if self.scene is None or not hit.structure_name.startswith(f"{self.name}/"):
            return None
        if hit.structure_name.startswith(f"{self.name}/{Solid.__name__}/"):
            return None
        distance = np.linalg.norm(self.to_world(self.scene.vertices) - hit.position, axis=1)
        return int(distance.argmin())

    def clear(self) -> None:
        self._end_twin()
        for structure in self._structures():
            structure.remove()
        self.scene, self.picture, self._mesh, self._marks = None, None, None, {}

    def _structures(self) -> list[Any]:
        marks = [structure for _, structure in self._marks.values()]
        return marks if self._mesh is None else [self._mesh, *marks]

    def _set_canvas(self, scene: Scene, canvas: Canvas) -> None:
        self._canvas = canvas
        # The file's own triangles may be wound either way, which would spoil smooth normals.
        oriented = canvas is scene.working
        self._mesh = ps.register_surface_mesh(
            f"{self.name}/mesh",
            canvas.vertices,
            canvas.faces,
            material="clay",
            smooth_shade=(oriented or canvas.oriented) and len(canvas.faces) >= FACETED_BELOW,
            back_face_policy="different" if oriented else "identical",
        )
        self._mesh.set_selection_mode("faces_only")
        self._mesh.set_transform(self.transform)
        # The clipping planes follow these.
        ps.set_length_scale(2 * scene.radius)
        ps.set_bounding_box(np.full(3, -scene.radius), np.full(3, scene.radius))

    def _register(self, name: str, mark: Mark, scene: Scene) -> Any:
        name = f"{self.name}/{type(mark).__name__}/{name}"
        # A compact shape is seen from closer by, so its marks are thinner.
        thickness = float(np.sqrt(scene.radius / 0.7))
        structure: Any
        if isinstance(mark, Solid):
            structure = ps.register_surface_mesh(
                name, mark.points, mark.faces, material="clay", back_face_policy="identical"
            )
            structure.set_color(linear(mark.colour))
        elif isinstance(mark, Coated):
            structure = _coated(name, mark)
        elif isinstance(mark, Arrows):
            points, faces, colours = arrow_mesh(mark, thickness * mark.radius)
            structure = ps.register_surface_mesh(
                name, points, faces, material="flat", back_face_policy="identical"
            )
            structure.set_selection_mode("faces_only")
            structure.add_color_quantity("colour", colours, enabled=True)
        elif isinstance(mark, Lines):
            structure = ps.register_curve_network(name, mark.points, mark.edges, material="flat")
            structure.set_color(mark.colour)
            structure.set_radius(thickness * mark.radius, relative=False)
        else:
            structure = ps.register_point_cloud(name, mark.points, material="clay")
            colour = np.broadcast_to(linear(mark.colour), mark.points.shape)
            structure.add_color_quantity("colour", colour.copy(), enabled=True)
            structure.set_radius(thickness * mark.radius, relative=False)
        structure.set_transform(self.transform)
        return structure


def _coated(name: str, mark: Coated) -> Any:
    mesh = ps.register_surface_mesh(
        name, mark.points, mark.faces, material="clay", back_face_policy="identical"
    )
    mesh.set_selection_mode("faces_only")
    if mark.uv is None:
        mesh.add_color_quantity("colour", linear(mark.colours), enabled=True)
        return mesh
    # A texture repeats, so each triangle is moved onto its first copy.
    corners = mark.uv[mark.faces]
    corners = (corners - np.floor(corners.mean(1, keepdims=True))).reshape(-1, 2)
    mesh.add_parameterization_quantity("uv", corners, defined_on="corners")
    mesh.add_color_quantity(
        "colour",
        linear(mark.colours),
        enabled=True,
        defined_on="texture",
        param_name="uv",
        image_origin="lower_left",
    )
    return mesh


def _same_colours(old: Picture, new: Picture) -> bool:
    names = "colours", "margins", "face_colours"
    return all(np.array_equal(getattr(old, name), getattr(new, name)) for name in names)


def _same(old: Mark, new: Mark) -> bool:
    return old is new or (
        type(old) is type(new)
        and all(
            np.array_equal(getattr(old, field.name), getattr(new, field.name))
            for field in fields(new)
        )
    )
