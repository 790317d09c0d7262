import pytest

import postgres
from product import POSTGRES, Gpumeter


@pytest.fixture
def blank(tmp_path):
    with postgres.database(POSTGRES) as url:
        product = Gpumeter(tmp_path, url)
        yield product
        product.stop_servers()
        product.check_whole()
