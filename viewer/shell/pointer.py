"""The mouse over the mesh: orbit, pan, zoom, select and hover."""

from dataclasses import replace

import numpy as np

from viewer.scene import Focus, Lens
from viewer.scene.camera import orbit, vector
from viewer.session import Message
from viewer.shell.context import Context
from viewer.shell.workspace import Workspace
from viewer.state import ZOOMS, State
from viewer.widgets import Ui, imgui


def handle_pointer(ui: Ui, workspace: Workspace, focus: Focus, lens: Lens) -> None:
    io, context, state, session = imgui.GetIO(), workspace.context, focus.state, focus.session
    scene, pointer = focus.scene, imgui.GetMousePos()
    points = context.stage.to_world(scene.positions)
    normals = scene.frames[:, 2] @ context.stage.transform[:3, :3].T
    facing = ((lens.eye - points) * normals).sum(axis=1) > 0
    on_screen = lens.project(points)
    if not io.WantCaptureMouse:
        free = not workspace.pointer(ui, focus, lens)
        if steer(ui, state, lens, free=free):
            pass
        elif not workspace.selects:
            session.hovered = None
        elif free and imgui.IsMouseReleased(0) and imgui.GetMouseDragDelta(0) == (0, 0):
            _click(context, focus, context.stage.pick(*pointer), io.KeyShift)
        else:
            near = facing & (np.linalg.norm(on_screen - pointer, axis=1) < ui.px(11))
            if near.any():
                depth = np.linalg.norm(points - lens.eye, axis=1)
                near &= depth < depth[near].min() + 0.05
                gap = np.where(near, np.linalg.norm(on_screen - pointer, axis=1), np.inf)
                session.hovered = int(gap.argmin())
    if (sample := session.hovered) is not None:
        x, y = on_screen[sample].tolist()
        ui.ring((x, y), ui.px(9), ui.theme.ink, 4.5)
        ui.ring((x, y), ui.px(9), ui.theme.marker if facing[sample] else ui.theme.muted, 2)


def steer(ui: Ui, state: State, lens: Lens, *, free: bool = True) -> bool:
    """Zoom, pan or orbit; the left button counts if it is `free`. Returns whether it is a drag."""
    io = imgui.GetIO()
    if io.MouseWheel:
        zoom = float(np.clip(state.camera.zoom * 1.15**io.MouseWheel, *ZOOMS))
        state.camera = replace(state.camera, zoom=zoom)
    across, down = io.MouseDelta
    dragging = free and imgui.IsMouseDragging(0)
    if imgui.IsMouseDragging(1) or imgui.IsMouseDragging(2) or (dragging and io.KeyShift):
        shift = lens.pixel * np.array([-across, down]) @ lens.basis[:2]
        state.camera = replace(state.camera, target=vector(state.camera.target + shift))
        return True
    if dragging:
        state.camera = orbit(state.camera, 0.4 * across / ui.px(1), 0.4 * down / ui.px(1))
    return dragging


def _click(context: Context, focus: Focus, working_vertex: int | None, neighbour: bool) -> None:
    if working_vertex is None:
        return
    scene = focus.scene
    vertex = int(scene.file_vertex[working_vertex])
    # A skin can be far finer than the file, whose vertices then cannot tell its samples apart.
    sample = int(scene.nearest_sample[working_vertex] if scene.skin else scene.sample_of[vertex])
    if neighbour and sample in focus.disc().samples:
        focus.choose_neighbour(sample)
    elif neighbour:
        context.session.message = Message(f"Vertex {vertex} is outside the selected vertex's disc.")
    elif scene.skin:
        focus.select(sample)
    else:
        context.select(vertex)
