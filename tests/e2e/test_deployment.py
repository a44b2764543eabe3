"""The service among real neighbours: HAProxy, wrk and Prometheus, with the files of examples/deploy."""

import json
import re
import shutil
import signal
import subprocess
import time
from contextlib import ExitStack, contextmanager

import pytest

from harness import AUTHORIZED, ROOT, TOKEN, free_port, hostorder, output_of, running, wait_until, wrk_script

DEPLOY = ROOT / "examples/deploy"
BATCH = {"ref_pattern": "web", "src_pattern": "db", "strategy": "balanced"}


@contextmanager
def load(url, *flags, token=TOKEN):
    """Keeps wrk going during the block, and then checks that no request failed."""
    command = ["wrk", "-t1", "-c16", "-d120s", "--timeout=10s", "-H", f"Authorization: Bearer {token}", *flags, url]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as wrk:
        try:
            yield
        finally:
            wrk.send_signal(signal.SIGINT)
            report = wrk.communicate()[0]
    print(report)
    assert "Non-2xx" not in report and "Socket errors" not in report
    assert int(re.search(r"(\d+) requests in", report)[1]) > 1000


def haproxy_before(ports):
    front = free_port()
    names = ["REPLICA_A", "REPLICA_B", "BIND"]
    addresses = {name: f"127.0.0.1:{port}" for name, port in zip(names, [*ports, front], strict=True)}
    return running(["haproxy", "-db", "-f", DEPLOY / "haproxy.cfg"], front, addresses)


def test_replicas_restart_behind_haproxy_without_a_failed_request(tmp_path):
    ports = [free_port(), free_port()]
    with ExitStack() as stack:

        def start(port):
            # Each has its own copy at its own path, as on two machines.
            copy = shutil.copytree(ROOT / "examples/inventory", tmp_path / str(port), dirs_exist_ok=True)
            return stack.enter_context(
                hostorder(f"--inventory=prod={copy}", "--expose-vars=prod", port=port, token=TOKEN)
            )

        replicas = [start(port) for port in ports]
        for path, body in [
            ("", None),
            ("/prod?explain=true", None),
            ("/prod/hosts?order=shuffle&seed=7", None),
            ("/prod/dist-sort/batch", BATCH),
        ]:
            a, b = (replica.call(f"/inventories{path}", body, AUTHORIZED) for replica in replicas)
            assert a.status == 200 and a.headers["ETag"]
            assert (a.body, a.headers["ETag"]) == (b.body, b.headers["ETag"])

        haproxy = stack.enter_context(haproxy_before(ports))
        assert [haproxy.call(path).status for path in ["/health", "/metrics", "/metrics?x"]] == [200, 404, 404]
        with load(f"{haproxy.url}/inventories/prod/dist-sort/batch", "-s", wrk_script(tmp_path, BATCH)):
            for old in replicas:
                time.sleep(1)
                old.process.terminate()
                assert old.process.wait(30) == 0
                new = start(old.port)
                wait_until(lambda new=new: b'/batch",status="200"' in new.call("/metrics").body)


def test_a_token_is_rotated_behind_haproxy_without_a_401(tmp_path):
    """One replica notices its file by polling, and the other is told with SIGHUP."""
    files = [tmp_path / "a", tmp_path / "b"]
    with ExitStack() as stack:
        replicas = []
        for file in files:
            file.write_text("old\n")
            flags = [f"--token-file={file}", f"--inventory=prod={ROOT}/examples/inventory"]
            replicas.append(stack.enter_context(hostorder(*flags)))
        url = stack.enter_context(haproxy_before([replica.port for replica in replicas])).url + "/inventories/prod"

        def roll(text, token, status):
            for file, replica in zip(files, replicas, strict=True):
                time.sleep(0.5)
                file.write_text(text)
                if replica is replicas[1]:
                    replica.process.send_signal(signal.SIGHUP)
                headers = {"Authorization": f"Bearer {token}"}
                wait_until(lambda r=replica, h=headers: r.call("/inventories", headers=h).status == status)
            time.sleep(0.5)

        with ExitStack() as new_clients:
            with load(url, token="old"):
                roll("old\nnew\n", "new", 200)
                new_clients.enter_context(load(url, token="new"))
                time.sleep(0.5)
            roll("new\n", "old", 401)
        for replica in replicas:
            assert b'route="/inventories/{name}",status="200"' in replica.call("/metrics").body


def test_a_mount_follows_every_kind_of_change_under_load(tmp_path):
    """The layout is that of a Kubernetes ConfigMap: a link to a file, through a link to a directory."""
    (tmp_path / "..v1").mkdir()
    (tmp_path / "..data").symlink_to("..v1")
    (tmp_path / "hosts.ini").symlink_to("..data/hosts.ini")
    file = tmp_path / "..v1/hosts.ini"
    file.write_text("first\n")

    with hostorder(f"--inventory=prod={tmp_path}", token=TOKEN) as server, load(f"{server.url}/inventories/prod/hosts"):

        def hosts():
            return server.call("/inventories/prod/hosts", headers=AUTHORIZED).json["hosts"]

        def error():
            return server.call("/inventories", headers=AUTHORIZED).json["inventories"][0]["error"]

        def follows(name):
            print(f"{name}: {wait_until(lambda: hosts() == [name], seconds=10):.2f} s")

        file.write_text("edits\n")
        follows("edits")

        (tmp_path / "..new").write_text("renamed\n")
        (tmp_path / "..new").replace(file)
        follows("renamed")

        file.write_text("ok\n[broken\n")
        wait_until(error)
        assert (error()["source"], error()["line"], hosts()) == ("prod/hosts.ini", 2, ["renamed"])
        assert b'hostorder_inventory_stale{inventory="prod"} 1' in server.call("/metrics").body
        assert "still serving the last good version" in server.log_path.read_text()

        (tmp_path / "..v2").mkdir()
        (tmp_path / "..v2/hosts.ini").write_text("swapped\n")
        (tmp_path / "..next").symlink_to("..v2")
        (tmp_path / "..next").replace(tmp_path / "..data")
        follows("swapped")
        assert error() is None


@pytest.mark.parametrize(
    ("values", "labels", "summary"),
    [("1 0 0 0 0 0 0", {"instance": "a"}, "a does not answer."), ("1 stale", {}, "There is no replica.")],
)
def test_the_alert_fires_for_a_dead_replica_and_for_none_at_all(tmp_path, values, labels, summary):
    alert = {
        "exp_labels": {"job": "hostorder", "severity": "critical", **labels},
        "exp_annotations": {"summary": summary},
    }
    case = {
        "interval": "1m",
        "input_series": [{"series": 'up{job="hostorder", instance="a"}', "values": values}],
        "alert_rule_test": [{"eval_time": "5m", "alertname": "HostorderDown", "exp_alerts": [alert]}],
    }
    (tmp_path / "test.yml").write_text(json.dumps({"rule_files": [str(DEPLOY / "alerts.yml")], "tests": [case]}))
    assert "SUCCESS" in output_of(["promtool", "test", "rules", tmp_path / "test.yml"])


def test_prometheus_scrapes_every_series_that_the_alerts_use(tmp_path):
    assert "SUCCESS" in output_of(["promtool", "check", "rules", DEPLOY / "alerts.yml"])
    with hostorder(f"--inventory=prod={ROOT}/examples/inventory", token=TOKEN) as server:
        server.call("/health")
        job = {
            "job_name": "hostorder",
            "scrape_interval": "1s",
            "static_configs": [{"targets": [f"127.0.0.1:{server.port}"]}],
        }
        config, port = tmp_path / "prometheus.yml", free_port()
        config.write_text(json.dumps({"scrape_configs": [job], "rule_files": [str(DEPLOY / "alerts.yml")]}))
        flags = [
            f"--config.file={config}",
            f"--storage.tsdb.path={tmp_path}/data",
            f"--web.listen-address=127.0.0.1:{port}",
        ]
        with running(["prometheus", *flags], port) as prometheus:

            def has(series):
                reply = prometheus.call(f"/api/v1/query?query={series}")
                return reply.status == 200 and reply.json["data"]["result"]

            wait_until(lambda: has("hostorder_build_info"), seconds=60)
            assert has("up")[0]["value"][1] == "1"
            for series in set(re.findall(r"hostorder_\w+", (DEPLOY / "alerts.yml").read_text())):
                assert has(series), series


@pytest.mark.parametrize(
    ("command", "verdict"),
    [
        (["docker-compose", "-f", DEPLOY / "compose.yaml", "config"], "HOSTORDER_TOKEN_FILE"),
        (["kubernetes-validate", "--strict", DEPLOY / "kubernetes.yaml"], "poddisruptionbudget"),
    ],
)
def test_manifests_are_valid(command, verdict):
    assert verdict.lower() in output_of(command).lower()


def test_the_files_that_the_image_copies_are_a_whole_package(tmp_path):
    lines = (ROOT / "Dockerfile").read_text().splitlines()
    for line in (line for line in lines if line.startswith("COPY") and "--from" not in line):
        output_of(["cp", "-r", *line.split()[1:-1], tmp_path], ROOT)
    assert "hostorder" in output_of(["cargo", "metadata", "--no-deps", "--format-version=1", "--locked"], tmp_path)
