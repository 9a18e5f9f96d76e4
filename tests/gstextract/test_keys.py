"""Making an API key leaves none live that its user has not seen."""

import re
from datetime import timedelta

from django.test import Client
from django.utils import timezone
from freezegun import freeze_time

from gstextract.dashboard.keys import MAX_KEYS
from tests.threads import together
from verify.models import ApiKey
from verify.models.keys import digest_of


def key_form(client, name="Tally"):
    page = client.get("/dashboard/").text
    token = re.search(r'action="/dashboard/keys/".*?name="csrfmiddlewaretoken" value="(\w+)"', page, re.DOTALL)[1]
    return {"name": name, "csrfmiddlewaretoken": token}


def send(client, form):
    return client.post("/dashboard/keys/", form, follow=True)


def key_on(page):
    return re.search(r'id="secret">(\S+)<', page.text)[1]


def live_digests():
    return list(ApiKey.objects.values_list("digest", flat=True))


def test_a_double_click_shows_the_one_key_that_it_made(owner):
    for number in range(MAX_KEYS - 1):  # even if it is the last that the account may have
        ApiKey.issue(owner.user.pk, str(number))
    form = key_form(owner)
    key = key_on(send(owner, form))
    assert key_on(send(owner, form)) == key
    assert ApiKey.objects.get(name="Tally").digest == digest_of(key)
    assert f"may have {MAX_KEYS}" in send(owner, key_form(owner, "Another")).text


def test_clicks_that_race_all_show_the_same_key(owner):
    form = key_form(owner)

    def click():
        browser = Client()
        browser.cookies.update(owner.cookies)
        return key_on(send(browser, form))

    [key] = set(together(*[click] * 6))
    assert live_digests() == [digest_of(key)]


def test_another_form_or_a_later_reload_shows_no_key_and_says_that_one_exists(owner):
    form = key_form(owner)
    key = key_on(send(owner, form))
    pages = [send(owner, key_form(owner))]
    with freeze_time(timezone.now() + timedelta(minutes=3)):
        pages.append(send(owner, form))
    for page in pages:
        assert key not in page.text
        assert "You already have a key named “Tally”" in page.text
    assert live_digests() == [digest_of(key)]


def test_sending_the_form_again_does_not_bring_back_a_revoked_key(owner):
    form = key_form(owner)
    revoked = key_on(send(owner, form))
    owner.post(f"/dashboard/keys/{ApiKey.objects.get().pk}/revoke/")
    key = key_on(send(owner, form))
    assert key != revoked
    assert live_digests() == [digest_of(key)]
