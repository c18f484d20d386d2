"""Works a panel's controls in every way, and records what each way shows.

A page then needs to know nothing of a control: each of its settings names the shot to go to.
"""

from collections.abc import Callable, Mapping
from copy import deepcopy
from typing import Any

import numpy as np

from viewer.state import State
from viewer.web.pack import Json, Pack
from viewer.web.sheet import Button, Sheet, Slider
from viewer.web.studio import Studio
from viewer.widgets import Ui

TAKES = 3
"""How often a button can be pressed before it repeats itself."""
MOST_STEPS = 18

Settings = Mapping[str | None, Any]
"""The value of each slider and choice by name; under None, the last button and its presses."""


class Variants:
    """`controls` draws those that may be worked, and `take` settles the studio and records it."""

    def __init__(
        self,
        pack: Pack,
        studio: Studio,
        controls: Callable[[Ui], None],
        take: Callable[[], Json],
        wanted: Callable[[Button | Slider], bool] = lambda _: True,
    ) -> None:
        self.shots: list[Json] = []
        self._pack, self._studio = pack, studio
        self._controls, self._take, self._wanted = controls, take, wanted
        self._numbers: dict[str, int] = {}

    def pieces(self) -> list[int]:
        return [self._pack.later(shot) for shot in self.shots]

    def add(
        self, state: State, origin: State | None = None, settings: Settings | None = None
    ) -> int:
        """The number of the state's shot. Its controls work on the `origin`, or else on itself."""
        if (key := repr(state)) in self._numbers:
            return self._numbers[key]
        number = self._numbers[key] = len(self.shots)
        self._studio.session.state = deepcopy(state)
        self.shots.append(shot := self._take())
        self._controls(sheet := Sheet(self._studio.context.theme))
        shot["controls"] = [
            self._linked(x, origin or state, settings or {})
            for x in sheet.controls
            if self._wanted(x)
        ]
        return number

    def _linked(self, control: Button | Slider, origin: State, settings: Settings) -> Json:
        def after(name: str | None, value: Any) -> int:
            changed = {**settings, name: value}
            return self.add(self._worked(origin, changed), origin, changed)

        words = {"label": control.label, "tip": control.tip}
        if isinstance(control, Slider):
            values = stops(control)
            at = int(np.abs(np.subtract(values, control.value)).argmin())
            go = [after(control.name, value) for value in values]
            return words | {"go": go, "at": at, "shown": control.shown}
        if control.of_choice:
            return words | {"go": [after(control.name, control.option)], "chosen": control.chosen}
        last, presses = settings.get(None, ("", 0))
        presses = presses % TAKES + 1 if last == control.name else 1
        return words | {"go": [after(None, (control.name, presses))], "chosen": control.chosen}

    def _worked(self, origin: State, settings: Settings) -> State:
        state = self._studio.session.state = deepcopy(origin)
        for name, value in settings.items():
            used, times = ({value[0]: True}, value[1]) if name is None else ({name: value}, 1)
            for _ in range(times):
                self._controls(Sheet(self._studio.context.theme, used=used))
        return state


def stops(slider: Slider) -> list[float]:
    """Evenly spread values of the slider's own, with both ends."""
    low, high = slider.span
    steps = round((high - low) / slider.step)
    least = max(-(-steps // MOST_STEPS), 1)
    stride = next((x for x in range(least, 2 * least) if steps % x == 0), least)
    return [round(low + x * slider.step, 6) for x in range(0, steps, stride)] + [high]
