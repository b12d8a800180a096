import pytest

from askmesh.home import Home
from askmesh_gateway.review.service import Review
from askmesh_gateway.review.store import ReviewStore


@pytest.fixture
def review(tmp_path):
    return Review(Home(tmp_path / "home"), ReviewStore(tmp_path / "home" / "review.sqlite"))
