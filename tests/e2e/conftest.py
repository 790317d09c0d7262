import time
from contextlib import nullcontext
from datetime import datetime

import pytest

import postgres
from node import Node
from product import BUILD, ENVIRONMENT, FIXTURE_BUILD, NEVER_LATE, POSTGRES, Gpumeter
from prometheus_stand_in import Prometheus
from receivers import MailServer, Receiver


# These take the server through every route, and through what agents and gateways send.
SANITIZED = "server/test_routes.py", "metering/test_events.py", "metering/test_ingest.py"


def pytest_itemcollected(item):
    if any(map(item.path.match, SANITIZED)) and not item.get_closest_marker("more_data"):
        item.add_marker("sanitized")


def pytest_terminal_summary(terminalreporter):
    if not POSTGRES:
        terminalreporter.line("Skipped: all that needs PostgreSQL, Patroni or a real S3 server. "
                              "See `make test-postgres` and `make test-failover`.")


@pytest.fixture
def blank(tmp_path):
    """The product, pointed at a folder or a database that has no store yet."""
    with postgres.database(POSTGRES) if POSTGRES else nullcontext() as url:
        product = Gpumeter(tmp_path, url)
        yield product
        product.stop_servers()
        product.build = FIXTURE_BUILD
        product.check_whole()


@pytest.fixture
def gpumeter(blank):
    """The product, with a new store that has the default settings."""
    blank.build = FIXTURE_BUILD
    blank.run("init")
    blank.build = BUILD
    return blank


@pytest.fixture
def set_clock(monkeypatch):
    """Sets the time of the commands and servers that start later."""
    def set_to(moment):
        seconds = datetime.fromisoformat(moment).timestamp() if isinstance(moment, str) else moment
        for name, value in dict(LD_PRELOAD=BUILD / "tests/libshifted_clock.so",
                                CLOCK_SHIFT_SECONDS=str(round(seconds - time.time())),
                                ASAN_OPTIONS="exitcode=99:verify_asan_link_order=0").items():
            monkeypatch.setitem(ENVIRONMENT, name, value)
    return set_to


@pytest.fixture
def new_node(tmp_path):
    nodes = []

    def make(*arguments, **options):
        nodes.append(Node(tmp_path / f"node-{len(nodes)}", *arguments, **options))
        return nodes[-1]
    yield make
    for each in nodes:
        each.kill()


@pytest.fixture
def node(new_node):
    return new_node()


@pytest.fixture
def fleet(blank, node):
    """The product, with a store for simulated data that knows the node's key. The node's clock
    is in the past, so no data is late."""
    blank.run("init", "--simulated", *NEVER_LATE)
    blank.run("nodes", "add", *node.key())
    return blank


@pytest.fixture
def new_receiver():
    receivers = []

    def make():
        receivers.append(Receiver())
        return receivers[-1]
    yield make
    for each in receivers:
        each.shutdown()
        each.server_close()


@pytest.fixture
def receiver(new_receiver):
    return new_receiver()


@pytest.fixture
def mail(tmp_path):
    """It is down until it is started."""
    server = MailServer(tmp_path)
    yield server
    server.stop()


@pytest.fixture
def prometheus():
    server = Prometheus()
    yield server
    server.shutdown()
    server.server_close()
