"""Mail, through a real SMTP server that can be down."""

import pytest

from gstextract import housekeeping
from tests.helpers import member
from verify.models import Provider


def test_a_notice_for_staff_waits_for_mail_to_come_back(transactional_db, smtp):
    member("staff@example.com", is_staff=True)
    Provider.objects.create(name="sandbox", notice="It refuses our key.\n")
    smtp.stop()
    with pytest.raises(OSError):
        housekeeping.tell_staff()
    smtp.start()
    housekeeping.tell_staff()
    housekeeping.tell_staff()
    [message] = smtp.sent_to("staff@example.com")
    assert message["Subject"] == "[GSTExtract] The provider sandbox needs attention"
    assert message.body == "It refuses our key.\n"
