"""How far a session has got with opening the files that its state names.

From      When                                                    To
any       `open` is called, or the state names other files        DUE
SHOWN     the network is needed, and the scene was made without   DUE
OPENING   the need for the network changes                        DUE
DUE       `update` is called                                      OPENING
OPENING   the scene arrives                                       SHOWN
OPENING   `cancel` is called                                      SHOWN, or else EMPTY
OPENING   it fails, and there is an earlier scene                 SHOWN
          or else a load that it interrupted                      that load's phase
          or else a preview                                       PREVIEW_ONLY
          or else nothing                                         EMPTY
any       the network is needed no more, and a scene lacked it    SHOWN, unless DUE or OPENING
"""

from dataclasses import dataclass, field
from enum import Enum, auto
from typing import Any

from viewer.results import Scene
from viewer.session.message import Message
from viewer.state import State


def inputs_of(state: State) -> dict[str, Any]:
    """All that a scene is made from."""
    return state.inputs | {"subject": state.debug.subject_on(state.mesh)}


def put_back(state: State, inputs: dict[str, Any]) -> None:
    vars(state).update({name: inputs[name] for name in state.inputs})
    state.debug.set_subject(state.mesh, inputs["subject"])


class Phase(Enum):
    EMPTY = auto()
    """Nothing is open, and nothing is on its way."""
    DUE = auto()
    """The files are to be opened at the next update, even if they are those on screen."""
    OPENING = auto()
    """The worker has the request. The last scene, or else a preview, is drawn meanwhile."""
    PREVIEW_ONLY = auto()
    """The mesh could be read, but no scene could be made of it."""
    SHOWN = auto()
    """The scene is that of the state's files."""


@dataclass(frozen=True)
class Load:
    """One attempt to open the state's files."""

    phase: Phase = Phase.DUE
    inputs: dict[str, Any] = field(default_factory=dict)
    """The `inputs_of` the state that it began with."""
    new_mesh: bool = False
    """Whether the person has opened a mesh, so that the selection and the camera start afresh."""
    choosing: bool = False
    """Whether the worker picks the model that suits the mesh."""
    interrupted: "Interrupted | None" = None
    """What to go back to if it fails while there is no scene."""
    refusal: Message | None = None
    """The error that led back to this load, and so outlasts it."""


@dataclass(frozen=True)
class Interrupted:
    """A load that had no scene yet when another file was opened."""

    load: Load
    choose_model: bool
    """As the state had it then."""


@dataclass(frozen=True)
class Opened:
    """The last load that succeeded. The state goes back to its inputs if another does not."""

    scene: Scene
    inputs: dict[str, Any]
