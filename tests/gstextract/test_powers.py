"""Whom staff may change, and what is left of a user who deletes their account."""

from concurrent.futures import ThreadPoolExecutor
from threading import Barrier

import pytest
from django.contrib.auth.models import Group, Permission
from django.db import connection
from django.test import Client

from gstextract.accounts import outbox
from gstextract.accounts.models import User
from gstextract.staff import adjust
from tests.helpers import PASSWORD, member, paste
from tests.staff import staff_who_may, tables_that_hold
from verify.models import Run

ALL_POWERS = {"is_active": "on", "is_staff": "on", "is_superuser": "on"}


def superuser(email, **fields):
    return member(email, is_staff=True, is_superuser=True, **fields)


@pytest.fixture
def root(transactional_db):
    return superuser("root@example.com")


def edit(editor, target, **ticked):
    return editor.post(f"/admin/accounts/user/{target.user.pk}/change/", ticked)


def delete_account(client):
    return client.post("/accounts/delete/", {"password": PASSWORD})


def test_staff_deactivate_only_those_with_no_more_power_than_they_have(root, owner):
    helper = staff_who_may("helper@example.com", "change_user")
    peer = staff_who_may("peer@example.com", "change_user")
    cashier = staff_who_may("cashier@example.com", "add_lot")
    in_group = staff_who_may("group@example.com")
    in_group.user.groups.create(name="Cashiers").permissions.set(Permission.objects.filter(codename="add_lot"))
    replies = [edit(helper, target).status_code for target in (root, cashier, in_group, peer, owner)]
    assert replies == [403, 403, 403, 302, 302]
    assert set(User.objects.filter(is_active=False)) == {peer.user, owner.user}

    edit(root, cashier, is_staff="on")
    assert edit(helper, cashier, is_active="on").status_code == 403


def test_staff_cannot_reach_others_through_groups_or_addresses(root):
    helper = member("helper@example.com", is_staff=True)
    helper.user.user_permissions.set(Permission.objects.all())
    group = Group.objects.create(name="Cashiers")
    pages = ["auth/group/add", f"auth/group/{group.pk}/change", f"auth/group/{group.pk}/delete"]
    assert [helper.post(f"/admin/{page}/", {"name": "Mine"}).status_code for page in pages] == [403] * 3
    assert helper.get("/admin/account/emailaddress/add/").status_code == 404
    assert edit(helper, root).status_code == 403
    assert root.post(f"/admin/{pages[1]}/", {"name": "Renamed"}).status_code == 302


@pytest.mark.parametrize("unticked", ALL_POWERS)
def test_the_last_active_superuser_keeps_its_powers(root, unticked):
    spare = superuser("spare@example.com")
    edit(root, spare, is_staff="on", is_superuser="on")
    ticked = {name: "on" for name in ALL_POWERS if name != unticked}
    assert "last active superuser" in edit(root, root, **ticked).text
    assert getattr(User.objects.get(pk=root.user.pk), unticked)
    edit(root, spare, **ALL_POWERS)
    edit(root, root, **ticked)
    assert not getattr(User.objects.get(pk=root.user.pk), unticked)


def test_the_last_active_superuser_cannot_delete_itself(root):
    paste(root, ["NA"])
    assert "last active superuser" in root.get("/accounts/delete/").text
    assert delete_account(root).status_code == 409
    assert User.objects.get().is_superuser and Run.objects.exists()
    superuser("heir@example.com")
    delete_account(root)
    assert User.objects.get().email == "heir@example.com"


@pytest.mark.parametrize("leave", [delete_account, lambda client: edit(client, client, is_active="on")])
def test_of_two_superusers_leaving_at_once_one_stays(root, leave):
    both_ready = Barrier(2)

    def race(client):
        both_ready.wait()
        leave(client)
        connection.close()

    with ThreadPoolExecutor() as pool:
        list(pool.map(race, [root, superuser("other@example.com")]))
    assert User.objects.filter(is_superuser=True).count() == 1


def test_a_deleted_user_s_addresses_are_nowhere_in_the_database(root, owner):
    leaver = superuser("leaver.before@example.com")
    edit(root, leaver, **ALL_POWERS)
    User.objects.filter(pk=leaver.user.pk).update(email="leaver@example.com")
    Client().post("/accounts/login/", {"login": "leaver@example.com", "password": PASSWORD})
    grant = {"action": "grant", "_selected_action": owner.user.pk, "credits": 5, "once": "form"}
    leaver.post("/admin/accounts/user/", grant | {"reason": "Goodwill"})
    assert "leaver@example.com" in root.get("/admin/billing/entry/").text
    outbox.add("leaver@example.com", "A supplier changed", "Not sent yet")
    assert {"sessions", "django_admin_log"} <= set(tables_that_hold("leaver"))

    delete_account(leaver)
    assert tables_that_hold("leaver") == []
    assert f"deleted user (account {leaver.account.pk})" in root.get("/admin/billing/entry/").text


@pytest.mark.parametrize("form", [adjust.Grant, adjust.Adjustment, adjust.Clearing])
def test_staff_are_told_to_keep_addresses_out_of_a_reason(form):
    assert "It is kept for good, so leave out email addresses." in str(form())
