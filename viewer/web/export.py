"""Write the page that an order asks for."""

from copy import deepcopy

from get_core._support.progress import Progress, silent
from viewer.session import Session
from viewer.shell.order import PageOrder
from viewer.shell.saving import check_target
from viewer.web.article import article
from viewer.web.explorer import explorer


def write_page(session: Session, order: PageOrder, progress: Progress = silent) -> None:
    """The session's state comes back afterwards."""
    state = session.state
    check_target(order.path, order.suffix, state, overwrite=order.overwrite)
    session.state = deepcopy(state)
    try:
        session.need_network(True)
        page = (article if order.course else explorer)(session, progress)
    finally:
        session.state = state
    page.save(order.path, overwrite=order.overwrite)
