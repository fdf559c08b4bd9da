"""Writes index.json and types.deflate beside this file, from a real API server's OpenAPI.

Each version of each kind is compressed alone, so that `crisp vet` unpacks only what it meets. It is
a JSON list of types, the kind's own first, which refer to each other by their place in the list.
"""

import json
import secrets
import socket
import ssl
import subprocess
import tempfile
import time
import urllib.request
import zlib
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any

Json = dict[str, Any]
Get = Callable[[str], Json]

# Types whose rules OpenAPI does not state.
FORMS = {
    "io.k8s.apimachinery.pkg.api.resource.Quantity": "quantity",
    "io.k8s.apimachinery.pkg.util.intstr.IntOrString": "int-or-string",
    "io.k8s.apimachinery.pkg.apis.meta.v1.ObjectMeta": "metadata",
    "io.k8s.apimachinery.pkg.apis.meta.v1.LabelSelector": "selector",
    "io.k8s.apimachinery.pkg.runtime.RawExtension": "any",
}
FORMATS = {"int32": "int32", "byte": "bytes", "date-time": "time"}

# OpenAPI calls these required, and the server takes an object without them.
NOT_REQUIRED = {
    "io.k8s.api.apps.v1.ControllerRevision": "revision",
    "io.k8s.api.batch.v1.PodFailurePolicyOnPodConditionsPattern": "status",
    "io.k8s.api.core.v1.HTTPHeader": "value",
    "io.k8s.api.core.v1.LimitRangeSpec": "limits",
    "io.k8s.api.core.v1.SleepAction": "seconds",
    "io.k8s.api.core.v1.Sysctl": "value",
    "io.k8s.api.discovery.v1.EndpointSlice": "endpoints",
    "io.k8s.api.rbac.v1.RoleRef": "apiGroup",
    "io.k8s.api.scheduling.v1.PriorityClass": "value",
    "io.k8s.api.storage.v1.CSIDriver": "spec",
}


class Types:
    """The types that one kind reaches."""

    def __init__(self, definitions: Json, root: str) -> None:
        self.definitions = definitions
        self.all: list[Json] = []
        self.places: dict[str, int] = {}
        self.named(root)

    def resolve(self, schema: Json) -> tuple[str, Json]:
        reference = schema.get("allOf", [schema])[0].get("$ref", "")
        name = reference.rpartition("/")[2]
        return name, self.definitions.get(name, schema)

    def named(self, name: str) -> int:
        if name not in self.places:
            # Reserved first, since a type may contain itself.
            place = self.places[name] = len(self.all)
            self.all.append({})
            self.all[place] = self.describe(self.definitions[name], name)
        return self.places[name]

    def place(self, schema: Json) -> int:
        name, _ = self.resolve(schema)
        if name:
            return self.named(name)
        described = self.describe(schema, "")
        key = json.dumps(described, sort_keys=True)
        if key not in self.places:
            self.places[key] = len(self.all)
            self.all.append(described)
        return self.places[key]

    def describe(self, schema: Json, name: str) -> Json:
        form = FORMS.get(name) or FORMATS.get(schema.get("format", ""))
        described: Json = {"form": form or schema.get("type", "any")}
        if "properties" in schema:
            fields = sorted(schema["properties"].items())
            described["fields"] = {key: self.place(field) for key, field in fields}
            required = set(schema.get("required", [])) - {NOT_REQUIRED.get(name)}
            described["required"] = sorted(required)
        if inner := schema.get("items") or schema.get("additionalProperties"):
            described["inner"] = self.place(inner)
        if "enum" in schema:
            described["choices"] = schema["enum"]
        if schema.get("x-kubernetes-list-type") == "set":
            described["keys"] = {}
        if keys := schema.get("x-kubernetes-list-map-keys"):
            fields = self.resolve(schema["items"])[1]["properties"]
            described["keys"] = {key: fields[key].get("default") for key in keys}
        return described


def kinds(get: Get) -> Iterator[tuple[Json, list[Json]]]:
    """Each entry of the index with its types. A kind's preferred version comes first."""
    paths = ["api/v1"]
    for group in sorted(get("apis")["groups"], key=lambda group: group["name"]):
        paths += [f"apis/{version['groupVersion']}" for version in group["versions"]]
    for path in paths:
        discovery = get(path)
        definitions = get(f"openapi/v3/{path}")["components"]["schemas"]
        group, _, version = discovery["groupVersion"].rpartition("/")
        names = sorted(resource["name"] for resource in discovery["resources"])
        for resource in sorted(discovery["resources"], key=lambda it: it["name"]):
            plural = resource["name"]
            if "/" in plural:
                continue
            identity = {"group": group, "version": version, "kind": resource["kind"]}
            (root,) = (
                name
                for name, schema in definitions.items()
                if identity in schema.get("x-kubernetes-group-version-kind", [])
            )
            under = [name.partition("/") for name in names]
            entry = {
                **identity,
                "plural": plural,
                "namespaced": resource["namespaced"],
                "subresources": [sub for of, _, sub in under if of == plural and sub],
            }
            yield entry, Types(definitions, root).all


def free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


@contextmanager
def api_server() -> Iterator[Get]:
    """One with every API switched on, since a user's cluster may have any of them."""
    with ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))

        def start(command: str) -> None:
            process = subprocess.Popen(
                command.split(), cwd=folder, stderr=subprocess.DEVNULL
            )
            stack.enter_context(process)
            stack.callback(process.kill)

        etcd, peer = (f"http://127.0.0.1:{free_port()}" for _ in range(2))
        port, token = free_port(), secrets.token_hex()
        (folder / "tokens").write_text(f"{token},admin,admin,system:masters\n")
        subprocess.run(["openssl", "genrsa", "-out", "key"], cwd=folder, check=True)
        start(
            f"""etcd --data-dir=etcd --initial-cluster=default={peer}
            --listen-client-urls={etcd} --advertise-client-urls={etcd}
            --listen-peer-urls={peer} --initial-advertise-peer-urls={peer}"""
        )
        start(
            f"""kube-apiserver --etcd-servers={etcd} --secure-port={port} --cert-dir=.
            --bind-address=127.0.0.1 --advertise-address=127.0.0.1
            --endpoint-reconciler-type=none --service-cluster-ip-range=127.0.1.0/24
            --token-auth-file=tokens --service-account-issuer=generate
            --service-account-key-file=key --service-account-signing-key-file=key
            --runtime-config=api/all=true --feature-gates=AllAlpha=true,AllBeta=true"""
        )

        def get(path: str) -> Json:
            url = f"https://127.0.0.1:{port}/{path}"
            headers = {"Authorization": f"Bearer {token}"}
            trust = ssl.create_default_context(cafile=folder / "apiserver.crt")
            opener = urllib.request.build_opener(
                urllib.request.ProxyHandler({}),
                urllib.request.HTTPSHandler(context=trust),
            )
            with opener.open(urllib.request.Request(url, headers=headers)) as answer:
                return {} if path == "readyz" else json.load(answer)

        for _ in range(120):
            try:
                get("readyz")
                break
            except OSError:
                time.sleep(1)
        else:
            raise SystemExit("the API server did not become ready")
        yield get


def main() -> None:
    packed, lines = bytearray(), []
    with api_server() as get:
        release = "{major}.{minor}".format(**get("version"))
        for entry, types in kinds(get):
            start, text = len(packed), json.dumps(types, separators=(",", ":"))
            packed += zlib.compress(text.encode(), level=9, wbits=-15)
            lines.append(json.dumps({**entry, "start": start, "end": len(packed)}))
    here, entries = Path(__file__).parent, ",\n".join(lines)
    (here / "types.deflate").write_bytes(packed)
    (here / "index.json").write_text(
        f'{{"release": "{release}", "kinds": [\n{entries}\n]}}\n'
    )


if __name__ == "__main__":
    main()
