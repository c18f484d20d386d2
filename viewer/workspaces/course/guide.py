"""The course's left-hand panels: the list of lessons, the steps of one, and the way on."""

import os
from pathlib import Path

from viewer.state import State
from viewer.widgets import Ui, imgui
from viewer.workspaces.course import navigation
from viewer.workspaces.course.lessons import Step, lessons


def contents(ui: Ui, state: State) -> None:
    theme = ui.theme
    ui.text("Gauge equivariance", size=theme.title)
    ui.note("Twelve lessons, in about an hour. You need linear algebra and basic neural networks.")
    own = state.lesson
    ui.heading("Lessons. Tick some to give them as one talk.")
    roomy = ui.height > ui.px(66) * len(lessons())
    for lesson in lessons().values():
        name, count = lesson.name, len(lesson.steps)
        ticked = ui.checkbox(f"talk:{name}", "", name in own.talk, "Add it to a talk.", ui.px(20))
        if ticked != (name in own.talk):
            own.talk = [x for x in lessons() if (ticked if x == name else x in own.talk)]
        ui.same_line()
        done = sum(f"{name}:{step}" in own.done for step in range(count))
        label, hint = f"{lesson.number}. {lesson.title}", f"{done} of {count} done"
        if ui.entry(f"lesson:{name}", label, hint, lesson.summary, False):
            navigation.enter(state, name, 0)
        if roomy:
            rect = ui.reserve(ui.width, ui.px(26))
            at = rect.left + ui.px(37), rect.top
            ui.write(at, lesson.summary, theme.muted, theme.small, anchor=(0, 0))


def progress(ui: Ui, state: State, step: Step) -> None:
    """The lesson's name, and a bar to click for each of its steps."""
    theme, lesson = ui.theme, lessons()[state.lesson.name or ""]
    ui.note(f"Lesson {lesson.number}  ·  {lesson.title}")
    width = ui.columns(len(lesson.steps))
    for number, other in enumerate(lesson.steps):
        if number:
            ui.same_line()
        rect, clicked = ui.area(f"step:{number}", width, ui.px(14), f"{number}: {other.title}")
        colour = theme.good if f"{lesson.name}:{number}" in state.lesson.done else theme.hovered
        margin = ui.px(2 if other is step else 5)
        ui.box(rect.inset(0, margin, 0, margin), theme.accent if other is step else colour)
        if clicked:
            navigation.enter(state, lesson.name, number)


def footer(ui: Ui, state: State, step: Step | None) -> None:
    if step is None:
        mesh, talk = state.lesson.own_mesh_path, state.lesson.talk
        opened = state.mesh if not mesh and os.path.isfile(state.mesh) else None
        label = f"Teach on {Path(opened).name}" if opened else "Teach on my own mesh…"
        label = f"Stop using {Path(mesh).name}" if mesh else label
        if ui.button("own mesh", label, "Most steps can run on any mesh. The others say why not."):
            navigation.use_mesh(state, opened)
            state.dialog = None if mesh or opened else "mesh"
        label = f"Start the talk of {len(talk)}  →" if talk else "Start  →"
        if ui.button("next", label, "Open the first lesson (right arrow).", primary=True):
            navigation.move(state, 1)
        return
    own, third = state.lesson, ui.columns(3)
    if ui.button("lessons", "All lessons", "The list of lessons.", third):
        navigation.show_list(state)
    ui.same_line()
    if ui.button("restart", "Start again", "Put this step's scene back.", third):
        own.done = [x for x in own.done if x != f"{own.name}:{own.step}"]
        navigation.enter(state, own.name or "", own.step)
    ui.same_line()
    if ui.button("solve", "Show me", "Do the task for me (down arrow).", third):
        own.solving = True
    half = ui.columns(2)
    if ui.button("back", "←  Back", "The previous step (left arrow or Page Up).", half):
        navigation.move(state, -1)
    ui.same_line()
    done = f"{own.name}:{own.step}" in own.done
    label = "Skip  →" if step.is_question and not done else "Next  →"
    if ui.button("next", label, "The next step (right arrow or Page Down).", half, chosen=done):
        navigation.move(state, 1)


def keys(state: State) -> None:
    """Page Up and Page Down are what a presenter's remote sends."""
    if state.dialog or imgui.GetIO().WantTextInput:
        return
    for name, by in (("RightArrow", 1), ("PageDown", 1), ("LeftArrow", -1), ("PageUp", -1)):
        if imgui.IsKeyPressed(getattr(imgui, f"ImGuiKey_{name}"), False):
            navigation.move(state, by)
    if imgui.IsKeyPressed(imgui.ImGuiKey_DownArrow, False) and navigation.current(state):
        state.lesson.solving = True
    if imgui.IsKeyPressed(imgui.ImGuiKey_Enter, False):
        state.lesson.hand_in()
