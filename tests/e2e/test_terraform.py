"""The binary in the place of terraform.py, between real Ansible and a real Terraform or OpenTofu."""

import json
import shutil
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from harness import BINARY, ROOT, output_of, run

STATE = (ROOT / "examples/terraform/terraform.tfstate").read_text()


@pytest.fixture(params=["terraform", "tofu"])
def program(request):
    return request.param


@pytest.fixture
def project(tmp_path, program):
    """A project with a state in `default`, another in `stage`, and `stage` selected."""
    (tmp_path / "terraform.tfstate").write_text(STATE)
    output_of([program, "workspace", "new", "stage"], tmp_path)
    (tmp_path / "terraform.tfstate.d/stage/terraform.tfstate").write_text(STATE.replace('"8080"', '"9090"'))
    (tmp_path / "terraform.py").symlink_to(BINARY)
    return tmp_path


def listed(project, program, **env):
    command = ["ansible-inventory", "-i", project / "terraform.py", "--list"]
    done = run(command, ROOT, ANSIBLE_TF_BIN=program, ANSIBLE_TF_DIR=str(project), **env)
    assert (done.returncode, done.stderr) == (0, "")
    return json.loads(done.stdout)


def test_reads_the_workspace_asked_for_and_leaves_the_selection(project, program):
    default = listed(project, program)
    assert default["web"]["hosts"] == ["www"]
    assert default["_meta"]["hostvars"]["www"]["http_port"] == "8080"
    assert listed(project, program, ANSIBLE_TF_WS_NAME="stage")["_meta"]["hostvars"]["www"]["http_port"] == "9090"
    assert output_of([program, "workspace", "show"], project).strip() == "stage"


def test_tolerates_text_on_standard_error(project, program):
    assert listed(project, program, TF_LOG="DEBUG")["web"]["hosts"] == ["www"]


def test_answers_for_one_host(project, program):
    answer = output_of(["./terraform.py", "--host", "www"], project, ANSIBLE_TF_BIN=program)
    assert json.loads(answer) == {"db_password": "not-a-real-one", "http_port": "8080"}


def test_a_misspelt_workspace_is_an_error_and_is_not_created(project, program):
    done = run(["./terraform.py", "--list"], project, ANSIBLE_TF_BIN=program, ANSIBLE_TF_WS_NAME="stgae")
    assert (done.returncode, done.stdout) == (1, "")
    assert "did you mean 'stage'?" in done.stderr
    assert [path.name for path in (project / "terraform.tfstate.d").iterdir()] == ["stage"]


def test_the_wrong_directory_is_an_error(tmp_path, program):
    done = run([BINARY, "--list"], tmp_path, ANSIBLE_TF_BIN=program)
    assert (done.returncode, done.stdout) == (1, "")
    assert "state" in done.stderr


def test_a_backend_without_workspaces(tmp_path, program):
    class Backend(BaseHTTPRequestHandler):
        def do_GET(self):
            self.send_response(200)
            self.end_headers()
            self.wfile.write(STATE.encode())

    with HTTPServer(("127.0.0.1", 0), Backend) as backend:
        threading.Thread(target=backend.serve_forever, daemon=True).start()
        address = f"http://127.0.0.1:{backend.server_port}/state"
        (tmp_path / "main.tf").write_text(f'terraform {{\n  backend "http" {{\n    address = "{address}"\n  }}\n}}\n')
        # With an empty plugin directory, init sets up the backend and then gives up on the provider offline.
        (tmp_path / "plugins").mkdir()
        run([program, "init", "-plugin-dir=plugins"], tmp_path)
        shutil.copy(BINARY, tmp_path / "terraform.py")
        assert listed(tmp_path, program)["web"]["hosts"] == ["www"]
        backend.shutdown()
