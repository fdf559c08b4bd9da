"""Runs Django's own migrations on a database, logs a user in, and prints the secrets that this stored."""

import sys
from urllib.parse import urlsplit

import django
import pymysql
from django.conf import settings
from django.core.management import call_command

driver, dsn = sys.argv[1:]
database = {"ENGINE": "django.db.backends.sqlite3", "NAME": dsn}
if driver != "sqlite":
    url = urlsplit(
        dsn if driver == "postgres" else "//" + dsn.replace("tcp(", "").replace(")", "")
    )
    database = {
        "ENGINE": "django.db.backends."
        + {"postgres": "postgresql"}.get(driver, driver),
        "NAME": url.path[1:],
        "USER": url.username,
        "PASSWORD": url.password,
        "HOST": url.hostname,
        "PORT": url.port,
    }
if driver == "mysql":
    # MySQL 9's own client library cannot log in to MariaDB.
    pymysql.install_as_MySQLdb()
    database["OPTIONS"] = {"ssl": {"check_hostname": False}}
apps = ["auth", "contenttypes", "sessions", "sites", "admin.apps.SimpleAdminConfig"]
settings.configure(
    DATABASES={"default": database},
    INSTALLED_APPS=["django.contrib." + app for app in apps],
    SECRET_KEY="only for a test",
)
django.setup()
call_command("migrate", verbosity=0, skip_checks=True)


def populate():
    from django.contrib.admin.models import ADDITION, LogEntry
    from django.contrib.auth.models import Group, Permission, User
    from django.contrib.sessions.models import Session
    from django.test import Client

    user = User.objects.create_superuser("Ada", "ada@example.com", "correct horse")
    group = Group.objects.create(name="Editors")
    group.permissions.set(Permission.objects.all()[:3])
    user.groups.add(group)
    user.user_permissions.add(Permission.objects.last())
    LogEntry.objects.log_actions(user.pk, [group], ADDITION)
    Client().force_login(user)
    session = Session.objects.get()
    print(user.password, session.session_key, session.session_data, sep="\n")


populate()
