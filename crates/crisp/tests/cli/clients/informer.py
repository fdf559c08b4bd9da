"""Follows entries with the official Python client, and prints its cache after each change.

It claims each entry of the tier `unclaimed`, by an update of its cached copy.
Usage: informer.py KUBECONFIG GROUP
"""

import json
import sys
import time
from http import HTTPStatus

from kubernetes import client, config, watch
from urllib3.exceptions import HTTPError

kubeconfig, group = sys.argv[1:]
api = client.CustomObjectsApi(config.new_client_from_config(kubeconfig))


def show(cache):
    print(json.dumps(list(cache.values())), flush=True)


def claim(entry):
    metadata = entry["metadata"]
    if metadata["labels"]["tier"] != "unclaimed":
        return
    metadata["labels"]["tier"] = "claimed"
    try:
        api.replace_namespaced_custom_object(
            group, "v1", metadata["namespace"], "entries", metadata["name"], entry
        )
    except client.ApiException as refusal:
        sys.exit(f"the cached copy was refused: {refusal}")


def list_entries():
    listed = api.list_cluster_custom_object(group, "v1", "entries")
    cache = {entry["metadata"]["name"]: entry for entry in listed["items"]}
    show(cache)
    return cache, listed["metadata"]["resourceVersion"]


def follow(cache, watcher):
    for event in watcher.stream(
        api.list_cluster_custom_object,
        group,
        "v1",
        "entries",
        resource_version=watcher.resource_version,
    ):
        entry = event["object"]
        if event["type"] == "DELETED":
            cache.pop(entry["metadata"]["name"], None)
        else:
            cache[entry["metadata"]["name"]] = entry
            claim(entry)
        show(cache)


def main():
    watcher = watch.Watch()
    while True:
        try:
            if watcher.resource_version is None:
                cache, watcher.resource_version = list_entries()
            follow(cache, watcher)
        except client.ApiException as error:
            if error.status != HTTPStatus.GONE:
                raise
            watcher.resource_version = None
        except HTTPError as error:
            print(error, file=sys.stderr)
            time.sleep(0.1)


main()
