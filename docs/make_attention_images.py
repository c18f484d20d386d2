"""Regenerate the picture of docs/attention.md from the real viewer. It needs no display."""

from contextlib import closing
from pathlib import Path

from viewer.app import App
from viewer.session import Session
from viewer.state import State
from viewer.state.heads import HeadsState
from viewer.window import capture, open_window, save_png
from viewer.worker import Worker

PATH = Path(__file__).parent / "images" / "attention-heads.png"


def main() -> None:
    open_window((1600, 1000), headless=True)
    with closing(Worker(background=False)) as worker:
        state = State(view="attention", heads=HeadsState(overview=True))
        app = App(Session(state, worker), animate=False)
        app.settle()
        if app.session.message is not None:
            raise SystemExit(app.session.message.text)
        save_png(capture(), PATH, overwrite=True)
        print(PATH)


if __name__ == "__main__":
    main()
