"""What users generate from the OpenAPI document: a Python client, and types for TypeScript."""

import importlib
import json
import sys

import pytest

from harness import ROOT, TOKEN, hostorder, output_of, run

SPEC = ROOT / "openapi.yaml"

TYPESCRIPT = """
import createClient from "openapi-fetch";
import type { components, paths } from "./api";

const client = createClient<paths>({ baseUrl: "http://127.0.0.1:8080" });
const strategy: components["schemas"]["Strategy"] = "balanced";

export async function batches(etag: string): Promise<string[][] | undefined> {
  const { data } = await client.GET("/inventories/{name}/hosts", {
    params: {
      path: { name: "prod" },
      query: { pattern: "web", serial: "25%", order: "natural", strict: true },
      header: { "If-None-Match": etag },
    },
  });
  return data?.batches;
}

export async function firstChoices(): Promise<number | string> {
  const { data, error } = await client.POST("/dist-sort/batch", {
    body: { ref_list: ["web1"], src_list: "db1,db2", strategy, weights: { db1: 3, db2: null } },
  });
  return error ? error.code : data.first_choices["db1"];
}

export async function placeAgain(reply: components["schemas"]["DistSortBatchResponse"]): Promise<void> {
  for (const previous of [reply, reply.sorted_lists, {}]) {
    await client.POST("/dist-sort/batch", { body: { ref_list: "a", src_list: "b", previous } });
  }
}

export const later: components["schemas"]["Warning"]["code"] = "of_a_later_release";

export async function mistakes(): Promise<void> {
  // @ts-expect-error: there is no such strategy.
  await client.POST("/dist-sort/batch", { body: { ref_list: "a", src_list: "b", strategy: "even" } });
  // @ts-expect-error: `src_list` is required.
  await client.POST("/dist-sort/batch", { body: { ref_list: "a" } });
}
"""

ORCHESTRATOR = """
import sys

from client import AuthenticatedClient, models
from client.api.jobs import diff
from client.api.mounted_inventories import mounted_dist_sort_batch, mounted_rollout

client = AuthenticatedClient(sys.argv[1], token=sys.argv[2], httpx_args={"trust_env": False})


def side(text: str) -> models.DiffSide:
    return models.DiffSide(sources=[models.Source(content=text)])


def place(servers: str, previous: models.SortedLists | models.DistSortBatchResponse) -> models.DistSortBatchResponse:
    body = models.MountedDistSortBatchRequest(ref_pattern="web", src_pattern=servers, count=1, previous=previous)
    body.strategy = models.Strategy.BALANCED
    reply = mounted_dist_sort_batch.sync("prod", client=client, body=body)
    assert isinstance(reply, models.DistSortBatchResponse), reply
    return reply


change = diff.sync(client=client, body=models.DiffRequest(before=side("web1"), after=side("web[1:3]")))
assert isinstance(change, models.DiffResponse), change
plan = mounted_rollout.sync("prod", client=client, body=models.RolloutOptions(limit=change.affected, serial=1))
assert isinstance(plan, models.RolloutResponse), plan
assert plan.batches == [["web2"], ["web3"]]

placed = place("db", models.SortedLists())
on_db3 = [host for host, servers in placed.sorted_lists.to_dict().items() if servers == ["db3"]]
assert on_db3
assert place("db:!db3", placed).restart == on_db3
assert place("db:!db3", placed.sorted_lists).restart == on_db3
"""


def test_the_spec_passes_a_linter():
    command = ["redocly", "lint", SPEC, "--extends=recommended", "--format=json"]
    done = run(command, REDOCLY_TELEMETRY="off", REDOCLY_SUPPRESS_UPDATE_NOTICE="true")
    assert json.loads(done.stdout)["problems"] == []


def test_typescript_accepts_right_calls_and_refuses_wrong_ones(tmp_path):
    (tmp_path / "node_modules").symlink_to(ROOT / "target/tools/node/node_modules")
    (tmp_path / "use.ts").write_text(TYPESCRIPT)
    output_of(["openapi-typescript", SPEC, "--output=api.ts"], tmp_path, REDOCLY_TELEMETRY="off")
    flags = ["--strict", "--noEmit", "--target", "es2022", "--module", "preserve", "--skipLibCheck"]
    assert output_of(["tsc", *flags, "use.ts"], tmp_path) == ""


@pytest.fixture
def generated(tmp_path, monkeypatch):
    """Imports a module of a freshly generated client."""
    command = ["openapi-python-client", "generate", f"--path={SPEC}", "--meta=none", "--output-path=client"]
    # It knows neither the type of /metrics nor that of /openapi.yaml, and would warn of them.
    plain_text = dict.fromkeys(["application/openmetrics-text", "application/yaml"], "text/plain")
    (tmp_path / "config.json").write_text(json.dumps({"content_type_overrides": plain_text}))
    output_of([*command, "--config=config.json", "--fail-on-warning"], tmp_path)
    monkeypatch.syspath_prepend(tmp_path)
    return lambda module: importlib.import_module(f"client{module}")


def test_a_generated_python_client_calls_the_server(generated):
    models = generated(".models")
    assert [name for name in models.__all__ if "Strategy" in name] == ["Strategy"]

    with hostorder(f"--inventory=prod={ROOT}/examples/inventory", token=TOKEN) as server:
        client = generated("").AuthenticatedClient(server.url, token=TOKEN, httpx_args={"trust_env": False})

        def post(job, body):
            return generated(f".api.jobs.{job}").sync(client=client, body=body)

        one = post("dist_sort", models.DistSortRequest(value_to_lookup="b", ref_list=["a", "b"], src_list="x,y"))
        assert (one.changed, one.sorted_list) == (True, "y,x")

        weights = models.Weights.from_dict({"x": 0, "y": None})
        request = models.DistSortBatchRequest("a,b", ["x", "y"], strategy=models.Strategy.BALANCED, weights=weights)
        assert post("dist_sort_batch", request).sorted_lists["a"] == ["y", "x"]

        sources = [models.Source(name="hosts", content="h port=80")]
        inventory = post("inventory", models.InventoryRequest(sources=sources, explain=True))
        assert inventory.hostvars["h"]["port"] == 80
        assert inventory.explain.hostvars["h"]["port"][0].line == 1

        resource = models.HostVarResource("ansible_host_var", inventory_hostname="h", key="k", value=[1])
        assert post("merge_vars", models.MergeVarsRequest(resources=[resource])).hostvars["h"]["k"] == [1]

        failure = post("hosts", models.HostsRequest(sources=sources, limit="nobody"))
        assert failure.code == models.ErrorCode.NO_HOSTS

        hosts = generated(".api.mounted_inventories.mounted_hosts").sync_detailed
        query = {"client": client, "pattern": "web", "serial": "50%", "strict": True}
        fresh = hosts("prod", **query)
        assert fresh.parsed.batches == [["web1", "web2"], ["web3", "web4"]]
        assert hosts("prod", **query, if_none_match=fresh.headers["etag"]).status_code == 304


def test_a_typed_script_sends_replies_back(generated, tmp_path):
    (tmp_path / "orchestrator.py").write_text(ORCHESTRATOR)
    # The generator's own client.py fails mypy, whatever the spec says.
    (tmp_path / "mypy.ini").write_text("[mypy]\nstrict = True\n[mypy-client.client]\nignore_errors = True\n")
    output_of(["mypy", "orchestrator.py"], tmp_path)
    with hostorder(f"--inventory=prod={ROOT}/examples/inventory", token=TOKEN) as server:
        output_of([sys.executable, "orchestrator.py", server.url, TOKEN], tmp_path)


def test_a_generated_python_client_reads_the_codes_of_a_later_release(generated):
    models = generated(".models")
    warnings = [{"code": code, "msg": "", "source": None, "line": None} for code in ["no_match", "later"]]
    known, later = models.HostsResponse.from_dict({"hosts": [], "batches": [], "warnings": warnings}).warnings
    assert known.code is models.WarningCode.NO_MATCH
    assert later.code == "later"
    assert models.Error.from_dict({"failed": True, "msg": "", "stderr": "", "code": "later"}).code == "later"
