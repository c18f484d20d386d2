"""From the command's options to the web pages that it was asked for. Needs no OpenGL."""

import sys
from argparse import Namespace

from get_core._support.errors import InputError
from get_core.cli.console import progress_bar
from viewer.opening import check_read, first_state, supply_code
from viewer.session import Session
from viewer.shell.order import PageOrder
from viewer.shell.saving import check_target, is_view
from viewer.shell.saving.limits import check_against
from viewer.web.export import write_page
from viewer.web.studio import Studio
from viewer.worker import Worker
from viewer.workspaces.explore.workspace import Explore


def write_pages(options: Namespace, worker: Worker) -> None:
    state, warning = first_state(options)
    wanted = (options.html, False), (options.course_html, True)
    orders = [PageOrder(path, course, options.overwrite) for path, course in wanted if path]
    for order in orders:
        check_target(order.path, order.suffix, state, overwrite=order.overwrite)
    if options.html and state.workspace != "explore" and not is_view(options.mesh):
        raise InputError("--html shows Explore's views; for a lesson, use --course-html")
    if options.course_html and options.mesh != "body" and not is_view(options.mesh):
        state.lesson.own_mesh_path = options.mesh
    session = Session(state, worker, options.device)
    supply_code(session, options)
    if options.html:
        _open(session, options)
    for notice in filter(None, (warning, session.message and session.message.text)):
        print(f"get-viewer: {notice}", file=sys.stderr)
    for order in orders:
        with progress_bar(log=False) as progress:
            write_page(session, order, progress)


def _open(session: Session, options: Namespace) -> None:
    """Refuse what the mesh and the model do not have, before any time goes into the page."""
    studio = Studio(session, Explore)
    studio.wait()
    assert session.scene is not None
    check_against(session.state, session.scene)
    check_read(dict(options.signal), session.scene)
    if "vertex" in options.typed:
        studio.settle()
        session.state.camera = studio.context.close_up()
