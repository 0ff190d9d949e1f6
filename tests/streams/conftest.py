import pytest

from streams.connection import Connection
from tests.support.stage_rig import Rig


@pytest.fixture
def connection(kafka):
    return Connection(kafka)


@pytest.fixture
async def rig(connection):
    return await Rig(connection).create()
