import pytest

from tests.parts.beads import beads, featureless, patches_of, table


@pytest.fixture(scope="session")
def bead_patches():
    return patches_of(beads())


@pytest.fixture(scope="session")
def table_patches():
    """Only its pieces tell its parts."""
    return patches_of(table(), featureless, skin=True)
