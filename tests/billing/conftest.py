import pytest

from billing.models import Pack
from tests.helpers import member
from verify.engine import audit


@pytest.fixture
def buyer(razorpay):
    """A user who has been sent to pay `plink_1`: ₹300 for 100 credits."""
    user = member()
    user.pack = Pack.objects.create(name="Starter", credits=100, price=30_000, valid_days=90)
    assert user.post("/buy/", {"pack": user.pack.pk})["Location"] == f"{razorpay.url}/pay/plink_1"
    yield user
    assert audit.mismatches() == {}
