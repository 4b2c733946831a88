import pytest
from providers import provider


@pytest.fixture
def server():
    with provider() as running:
        running.replies = ["It opened in May. It is purple. It is long."]
        yield running
