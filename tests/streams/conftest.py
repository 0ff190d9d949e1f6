from contextlib import closing

import pytest

from streams.connection import Connection
from tests.support.cluster import Cluster
from tests.support.stage_rig import Rig


@pytest.fixture
def connection(kafka):
    return Connection(kafka)


@pytest.fixture
async def rig(connection):
    return await Rig(connection).create()


@pytest.fixture
def cluster(monkeypatch, tmp_path, kafka, redis_url):
    with closing(Cluster(monkeypatch, tmp_path, kafka, redis_url)) as cluster:
        yield cluster
