"""Regenerate the course's screenshots in docs/images from the real viewer, with no display."""

from contextlib import closing
from pathlib import Path

from viewer.app import App
from viewer.session import Session
from viewer.state import State
from viewer.window import capture, open_window, save_png
from viewer.worker import Worker
from viewer.workspaces.course.navigation import enter

STEPS = {"transport": 1, "kernels": 2}


def main() -> None:
    open_window((1440, 860), headless=True)
    with closing(Worker(background=False)) as worker:
        app = App(Session(State(smooth_edges=True), worker), animate=False)
        for name, step in STEPS.items():
            enter(app.state, name, step)
            app.state.lesson.solving = True
            app.settle()
            if app.session.message is not None:
                raise SystemExit(f"{name}: {app.session.message.text}")
            path = Path(__file__).parent / "images" / f"course-{name}.png"
            save_png(capture(), path, overwrite=True)
            print(path)


if __name__ == "__main__":
    main()
