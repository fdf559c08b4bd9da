"""Prints the RDS token that botocore signs at a given time. It contacts nothing."""

import sys
from datetime import datetime
from unittest import mock

import botocore.session

time, region, host, port, user = sys.argv[1:]
client = botocore.session.get_session().create_client("rds", region_name=region)
now = datetime.strptime(time, "%Y%m%dT%H%M%S%z")
with mock.patch("botocore.auth.get_current_datetime", return_value=now):
    print(client.generate_db_auth_token(host, int(port), user, region))
