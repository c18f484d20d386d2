"""The course's left-hand panels: the list of lessons, the steps of one, and the way on."""

from viewer.state import State
from viewer.widgets import Ui, imgui
from viewer.workspaces.course import navigation
from viewer.workspaces.course.lessons import Step, lessons


def contents(ui: Ui, state: State) -> None:
    theme = ui.theme
    if not state.lesson.framed:
        state.lesson.framed, state.camera = True, state.camera.home
    ui.text("Gauge equivariance", size=theme.title)
    ui.note("Eleven lessons, in about an hour. You need linear algebra and basic neural networks.")
    ui.heading("Lessons")
    roomy = ui.height > ui.px(62) * len(lessons())
    for lesson in lessons().values():
        count = len(lesson.steps)
        done = sum(f"{lesson.name}:{step}" in state.lesson.done for step in range(count))
        label, hint = f"{lesson.number}   {lesson.title}", f"{done} of {count} done"
        if ui.entry(f"lesson:{lesson.name}", label, hint, lesson.summary, False):
            navigation.enter(state, lesson.name, 0)
        if roomy:
            rect = ui.reserve(ui.width, ui.px(26))
            at = rect.left + ui.px(29), rect.top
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
        ui.note("Your own mesh and model come back when you leave the course.")
        if ui.button("next", "Start  →", "Open the first lesson (right arrow).", primary=True):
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
