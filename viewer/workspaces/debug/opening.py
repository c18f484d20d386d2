"""The dialogs that open data, a run or a second model."""

from viewer.shell.catalogue import ARCHIVE_SUFFIXES, suffixes
from viewer.shell.context import Context
from viewer.shell.paths import path_row
from viewer.widgets import Ui
from viewer.workspaces.debug.data import DebugData

DIALOGS = {
    "data": ("Score a data set", "A folder or an archive, as get-core eval takes; or type bodies."),
    "training": ("Open the training meshes", "A folder or an archive, as get-core train takes."),
    "run": ("Open a run", "The folder that get-core train writes. It may still be training."),
    "compare": ("Compare with a model", "A file made by get-core train."),
}


def dialog(ui: Ui, context: Context, data: DebugData, name: str) -> None:
    if name not in DIALOGS:
        return
    title, meaning = DIALOGS[name]
    ui.text(title, size=ui.theme.title)
    ui.note(meaning)
    endings = {"run": (), "compare": suffixes("model")}.get(name, ARCHIVE_SUFFIXES)
    if path := path_row(ui, context, name, "Open", endings, browse=True, folders=name != "compare"):
        context.state.dialog = None
        {
            "data": data.open_data,
            "training": data.open_training_data,
            "run": data.open_run,
            "compare": data.open_second_model,
        }[name](path)
