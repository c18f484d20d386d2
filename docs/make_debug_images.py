"""Regenerate the pictures of docs/debugging.md, by going on its hunt. It needs no display."""

from contextlib import closing
from pathlib import Path
from typing import Any

import cloudpickle
import torch
from torch import Tensor, nn

from get_core import load_model
from get_core.geometry import Level
from viewer.app import App
from viewer.experiment import shuffle
from viewer.export.render import render
from viewer.session import Session
from viewer.shell.order import Order
from viewer.state import State
from viewer.state.debug import DebugState, ToolName
from viewer.window import open_window
from viewer.worker import Worker
from viewer.workspaces.debug.visit import land

FOLDER = Path(__file__).parent / "images"


class Tilted(nn.Module):
    """The planted fault: a bias that differs by direction."""

    def __init__(self, inner: nn.Module) -> None:
        super().__init__()
        self.inner = inner

    def forward(self, features: Tensor, level: Level) -> Tensor:
        return self.inner(features, level) + torch.linspace(-40, 40, features.shape[1])[:, None]


def hunt(app: App) -> None:
    state, debug = app.state, app.state.debug

    def picture(tool: ToolName) -> None:
        debug.tool, path = tool, FOLDER / f"debug-{tool}.png"
        render(app, Order(path, (1600, 1000), panels=True, overwrite=True))
        print(path)

    def result(channel: str) -> Any:
        app.settle()
        return app.session.worker.channels[f"debug/{debug.tool}/{channel}"].value

    land(app.shell, result("mistakes").worst)
    picture("find")
    picture("attribute")
    picture("symmetry")
    breaks = result("breaks")
    if breaks.modules[breaks.errors.argmax()] != "middle.2.second_norm":
        raise SystemExit("the planted fault does not stand out")
    debug.muted_blocks, debug.ranking = ("middle.2",), True
    picture("intervene")
    before, after = result("outcome").scores
    if after < before + 0.05:
        raise SystemExit(f"muting the block takes the accuracy from {before:.1%} to {after:.1%}")
    debug.muted_blocks, debug.compare_path = (), "human"
    picture("compare")

    state.mesh, state.model, state.vertex = "body", "human", None
    debug.tool = "drill"
    app.settle()
    app.shell.fly_to_selection(1.75)
    picture("drill")
    state.layer = 1
    shuffle(state, "cyclic")
    app.shell.fly_to_selection(2.4)
    picture("features")


def why(app: App) -> None:
    """The largest shifted border of the shipped model, and the places like it."""
    state, debug = app.state, app.state.debug
    state.model, debug.tool, debug.data_path, debug.open_worst = "human", "errors", "bodies", True
    app.settle()
    kinds = app.session.worker.channels["debug/errors/kinds"].value
    land(app.shell, kinds.largest["shifted borders"])
    for tool in ("errors", "similar"):
        debug.tool = tool
        render(app, Order(FOLDER / f"debug-{tool}.png", (1600, 1000), panels=True, overwrite=True))


def main() -> None:
    model = load_model("human")
    model.middle[2].second_norm = Tilted(model.middle[2].second_norm)
    debug = DebugState(data_path="bodies", open_worst=True, method="gradients", steps=16)
    open_window((1600, 1000), headless=True)
    with closing(Worker(background=False)) as worker:
        session = Session(State(model="Segmenter", workspace="debug", debug=debug), worker)
        session.supplied["Segmenter"] = cloudpickle.dumps((model, {}))
        hunt(app := App(session, animate=False))
        session.restore(State(workspace="debug"))
        why(app)


if __name__ == "__main__":
    main()
