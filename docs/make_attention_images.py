"""Regenerate the pictures of docs/attention.md from the real viewer. It needs no display."""

from contextlib import closing
from pathlib import Path

from viewer.app import App
from viewer.session import Session
from viewer.state import State
from viewer.state.heads import HeadsState
from viewer.window import capture, open_window, save_png
from viewer.worker import Worker

IMAGES = Path(__file__).parent / "images"
STATES = {
    name: State(model="human", view="attention", heads=HeadsState(overview=True, over=over))
    for name, over in (("attention-pictures", "point"), ("attention-heads", "mesh"))
}


def main() -> None:
    open_window((1600, 1000), headless=True)
    with closing(Worker(background=False)) as worker:
        app = App(Session(State(), worker), animate=False)
        for name, state in STATES.items():
            app.session.restore(state)
            app.settle()
            if app.session.message is not None:
                raise SystemExit(app.session.message.text)
            save_png(capture(), path := IMAGES / f"{name}.png", overwrite=True)
            print(path)


if __name__ == "__main__":
    main()
