import pytest

from tests.support.office import Office


@pytest.fixture
def office(database_url):
    office = Office(database_url)
    yield office
    office.app.database.close()
