"""Runs a workspace with no window, until all that its state asks for has arrived."""

import time
from collections.abc import Callable
from copy import deepcopy

from get_core._support.errors import InputError
from viewer.scene import Focus, Picture
from viewer.scene.easing import Easing
from viewer.session import Session
from viewer.shell.context import Context
from viewer.shell.memory import Memory
from viewer.shell.workspace import Workspace


class Studio:
    def __init__(self, session: Session, kind: type[Workspace]) -> None:
        self.session, self.context = session, Context(session, Easing(0), Memory())
        self.workspace = kind(self.context)

    @property
    def focus(self) -> Focus:
        """Of the last `settle`."""
        assert self.context.focus is not None
        return self.context.focus

    def settle(self, panels: Callable[[], object] = lambda: None) -> Picture:
        """`panels` is drawn along with the picture, as it may ask for results of its own."""
        context, session = self.context, self.session
        while True:
            self.wait()
            scene, before = session.scene, deepcopy(session.state)
            assert scene is not None
            context.easing.update(session.state, scene)
            context.focus = Focus(session, scene, context.easing.angles, context.theme)
            picture = context.stage.picture = self.workspace.picture(context.focus)
            panels()
            if picture is not None and not session.busy and session.state == before:
                return picture

    def wait(self) -> None:
        session, workspace = self.session, self.workspace
        while True:
            revision = session.revision
            workspace.update()
            session.update(
                needs_record=self.context.view.needs_record, run_tests=workspace.runs_tests
            )
            if session.message is not None and session.message.error:
                raise InputError(session.message.text)
            if not session.busy and session.revision == revision:
                return
            time.sleep(0.002)
