import pytest

from product import Gpumeter


@pytest.fixture
def blank(tmp_path):
    """The product, pointed at a folder that has no store yet."""
    product = Gpumeter(tmp_path)
    yield product
    product.stop_servers()


@pytest.fixture
def gpumeter(blank):
    """The product, with a new store that has the default settings."""
    blank.run("init")
    return blank
