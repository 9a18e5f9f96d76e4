from django.contrib.auth.models import Permission
from django.contrib.sessions.models import Session
from django.db import connection

from tests.helpers import member


def staff_who_may(email, *codenames):
    staff = member(email, is_staff=True)
    staff.user.user_permissions.set(Permission.objects.filter(codename__in=codenames))
    return staff


def tables_that_hold(text):
    """Searches every value in the database, and inside the sessions."""
    contents = {"sessions": [session.get_decoded() for session in Session.objects.all()]}
    with connection.cursor() as cursor:
        for table in connection.introspection.table_names():
            cursor.execute(f"SELECT * FROM {table}")
            contents[table] = cursor.fetchall()
    return [table for table, rows in contents.items() if text in str(rows)]
