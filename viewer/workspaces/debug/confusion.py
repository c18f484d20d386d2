"""A confusion matrix whose cells can be clicked."""

import numpy as np

from viewer.results import ModelInfo
from viewer.widgets import Rect, Scale, Ui, as_colour, imgui
from viewer.widgets.charts import titled_scale
from viewer.workspaces.debug.results import Survey

Cell = tuple[int, int]
_TIP = "The share of each true class (row) that got each prediction (column). Click a cell."
_NUMBERS = "The classes are numbered as in the model's label files."
# Logarithmic, or the mistakes of a good model would all look alike.
SHARE = Scale("Share of the row", "viridis", 0.1, 100, "%", _TIP, logarithmic=True)
MOST_CLASSES = 60


def confusion_matrix(ui: Ui, survey: Survey, model: ModelInfo, chosen: Cell | None) -> Cell | None:
    """Fills the rest of the panel. Returns the chosen cell: a second click on it lets go."""
    theme, px, small, counts = ui.theme, ui.px, ui.theme.small, survey.confusion
    names, numbers = model.class_names, model.class_labels
    mistakes = counts - np.diag(counts.diagonal())
    kept = np.sort(np.argsort(-mistakes.sum(0) - mistakes.sum(1), kind="stable")[:MOST_CLASSES])
    which = f"The {len(kept)} most confused" if len(kept) < len(names) else "Confusion"
    ui.heading(f"{which}: true down, predicted across", f"{_TIP} {_NUMBERS}")
    shares = 100 * counts / counts.sum(1, keepdims=True).clip(min=1)
    rect = ui.reserve(ui.width, ui.height - px(28))
    named = (rect.height - px(18)) / len(kept) >= px(14)
    plot = rect.inset(px(96) if named else 0, px(18) if named else 0, 0, 0)

    def place(row: int, column: int) -> Rect:
        low, high = np.array([[column, row], [column + 1, row + 1]]) / len(kept)
        return Rect(*plot.at(*low.tolist()), *plot.at(*high.tolist()))

    ui.box(plot, theme.well, square=True)
    shown = shares[np.ix_(kept, kept)]
    colours = SHARE(shown)
    for row, column in np.argwhere(shown).tolist():
        box, share = place(row, column), shown[row, column]
        ui.box(box, as_colour(colours[row, column]), square=True)
        if named and box.width > px(25) and share >= 0.5:
            ink = theme.outline if SHARE.share(share) > 0.6 else theme.marker
            ui.write(box.centre, f"{share:.0f}", ink, small, anchor=(0.5, 0.5))
    for row, index in enumerate(kept.tolist() if named else []):
        label = ui.shorten(f"{numbers[index]}  {names[index]}", px(92), small)
        ui.write((rect.left, place(row, 0).centre[1]), label, size=small)
        ui.write(
            (place(0, row).centre[0], rect.top),
            str(numbers[index]),
            theme.muted,
            small,
            anchor=(0.5, 0),
        )
    if chosen is not None and np.isin(chosen, kept).all():
        ui.outline(place(*np.searchsorted(kept, chosen).tolist()), theme.bad)

    below = imgui.GetCursorScreenPos()
    imgui.SetCursorScreenPos(plot[:2])
    _, clicked = ui.area("confusion", plot.width, plot.height)
    if imgui.IsItemHovered():
        where = np.subtract(imgui.GetMousePos(), plot[:2]) / [plot.width, plot.height]
        predicted, true = kept[(where * len(kept)).astype(int).clip(0, len(kept) - 1)].tolist()
        ui.tooltip(
            f"{names[true]} taken for {names[predicted]}\n"
            f"{counts[true, predicted]:,} of the {survey.elements}: "
            f"{shares[true, predicted]:.1f}% of the row"
        )
        if clicked:
            chosen = None if chosen == (true, predicted) else (true, predicted)
    imgui.SetCursorScreenPos(below)
    titled_scale(ui, "", SHARE)
    return chosen
