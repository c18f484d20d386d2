"""Steps that the tests of the debugging workspace share."""

import cloudpickle

from get_core._support.shipped import ASSETS
from viewer.state.debug import DebugState

BODIES = ASSETS / "meshes" / "bodies"
BODY = str(BODIES / "test" / "test-00.ply")


def start(driver, tool, mesh=BODY, model="human", **fields):
    state = DebugState(tool=tool, **fields)
    driver.reset(mesh=str(mesh), model=str(model), workspace="debug", debug=state)


def click(driver, *names):
    for name in names:
        kind, _, tool = name.partition(":")
        driver.tool(tool) if kind == "tool" else driver.click(name)
        driver.wait()


def value_of(driver, name):
    """The text drawn right after a name."""
    texts = driver.app.ui.texts
    return texts[texts.index(name) + 1]


def listed(driver, kind):
    return [name.partition(":")[2] for name in driver.app.ui.places if name.startswith(f"{kind}:")]


def painted(picture, key, name):
    """Which vertices have the colour that the legend gives this name."""
    return (picture.colours == dict(key)[name]).all(axis=1)


def supply(driver, model):
    """As `viewer.show` hands a model over."""
    name = f"mine-{len(driver.session.supplied)}"
    driver.session.supplied[name] = cloudpickle.dumps((model, {}))
    return name


def begin(run, data, **schedule):
    """Describe a run as training does before its first epoch."""
    run.start({"model": {}, "train": schedule, "augment": {}}, data, {})
