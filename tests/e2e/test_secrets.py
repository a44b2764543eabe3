"""No job prints a secret through any door, in any format, or in an error or a log."""

import json

import pytest

from harness import AUTHORIZED, BINARY, TOKEN, commit, hostorder, output_of, run, wait_until, write_files
from random_secrets import NAME, PASSWORD, PRIVATE, SECRET, RandomSecrets

PLAYBOOK = "--playbook site.yml -e @extra.yml"
# These give the lists of hosts and groups that a play needs.
LISTING = [
    "inventory --explain --resolve --skip-encrypted",
    "inventory --decode-json --strict",
    "merge-vars inventory/20.tfstate --explain",
    "hosts all:!missing --serial 2",
    "rollout --max-down-per var:zone=1",
    "rollout --max-down-per var:of_file=0",
    "rollout --by var:nested",
    "rollout --by group:*_* --serial 1",
    "dist-sort --strategy balanced --ref-pattern web --src-pattern db --zones var:marked --count 1",
    "dist-sort --strategy balanced --ref-pattern web --src-pattern db --weights var:of_file",
]
EXPLAINING = [
    "explain db1 --skip-encrypted",
    "explain db2 nested.missing",
    "explain web3 v_seman_puorg",
    "explain web9",
    f"explain db1 {PLAYBOOK} --role base",
    f"explain web2 {PLAYBOOK} --strict",
    "plays site.yml --host db1",
    "plays site.yml --host db2 --role base",
    "plays private.yml --strict",
]
DIFFS = [
    f"diff {sides} {playbook}"
    for sides in ["HEAD~", "HEAD HEAD~", "--before ../before --after ."]
    for playbook in ["", "--playbook site.yml"]
] + [f"diff HEAD~ HEAD {PLAYBOOK}", "diff HEAD~ --strict"]


def pytest_generate_tests(metafunc):
    metafunc.parametrize("seed", range(metafunc.config.getoption("secrets")))


def markers_in(text, kinds):
    return [kind for kind in kinds if kind in text.lower() or kind[::-1] in text.lower()]


def without_variables(reply):
    """`hostvars` and `groupvars` are there to hold secrets. Those of `explain`, one level down, are not."""
    return {key: value for key, value in reply.items() if key not in ("hostvars", "groupvars")}


@pytest.fixture
def project(tmp_path, seed):
    """A repository whose last commit is the change. `before` beside it has the commit before."""
    top = tmp_path / "project"
    write_files(tmp_path, {"outside.yml": f"outside: {PRIVATE}-outside", "password": PASSWORD, "wrong": "wrong"})
    write_files(top, {".gitignore": "local.yml", ".gitattributes": "filtered.yml filter=swap"})
    write_files(top, RandomSecrets(seed, is_after=False).files())
    (top / "inventory/group_vars/all/outside.yml").symlink_to(tmp_path / "outside.yml")
    output_of(["git", "init", "-q"], top)
    for direction in ["clean", "smudge"]:
        output_of(["git", "config", f"filter.swap.{direction}", "tr a-z n-za-m"], top)
    commit(top)
    output_of(["cp", "-a", "project", "before"], tmp_path)
    write_files(top, RandomSecrets(seed, is_after=True).files())
    commit(top)
    return top


def test_the_command_line_prints_no_secret(project, seed):
    def printed_by(command, password):
        done = run([BINARY, *command.split()], project, **password)
        assert done.returncode in (0, 1), (command, done.stderr)
        return done

    with_password = {"HOSTORDER_VAULT_PASSWORD_FILE": "../password"}
    for password in [with_password, {"HOSTORDER_VAULT_PASSWORD_FILE": "../wrong"}, {}]:
        # An encrypted inventory is never skipped, so without the password nothing else would be read.
        sources = "" if password is with_password else "-i inventory/00-hosts -i inventory/20.tfstate -i db1,"
        commands = [(command, form, [SECRET]) for command in LISTING for form in ["", "--json"]]
        commands += [(command, form, [SECRET, NAME]) for command in EXPLAINING for form in ["", "--json"]]
        forms = ["", "--format markdown", "--format limit", "--json --explain"]
        commands += [(command, form, [SECRET, NAME, PRIVATE]) for command in DIFFS for form in forms]
        for command, form, hidden in commands:
            done = printed_by(f"{command} {form} {'' if command.startswith('merge-vars') else sources}", password)
            shown = done.stdout
            if command.startswith(("inventory", "merge-vars")) and shown:
                shown = json.dumps(without_variables(json.loads(shown)))
            assert not markers_in(shown, hidden), (command, form, password, shown)
            assert not markers_in(done.stderr, [*hidden, NAME]), (command, form, password, done.stderr)

    if seed % 3 == 0:
        # Nothing in this project is broken, so the silence above is not that of errors.
        assert markers_in(printed_by("inventory", with_password).stdout, [SECRET, NAME, PRIVATE]) == [
            SECRET,
            NAME,
            PRIVATE,
        ]
        for command in ["explain db1", "plays site.yml --host db1 --role base", *DIFFS[:-1]]:
            assert "(sensitive)" in printed_by(command, with_password).stdout, command


def test_the_server_sends_and_logs_no_secret(project, seed):
    before, after = (RandomSecrets(seed, is_after).files() for is_after in (False, True))
    mounted = project.parent / "before"
    flags = ["--log-requests", f"--vault-password-file={project.parent / 'password'}", "--drain-seconds=0"]
    flags += [f"--project={name}={mounted}" for name in ["open", "labels", "closed"]]
    # No request has a password, and these files are private only to git.
    inventory = ["inventory/00-hosts", "inventory/20.tfstate", "db1,"]
    sent = [
        {
            "project": {
                "files": {
                    name: text for name, text in files.items() if not name.endswith(("local.yml", "filtered.yml"))
                },
                "inventory": inventory,
            }
        }
        for files in (before, after)
    ]
    placement = {"ref_pattern": "web", "src_pattern": "db", "strategy": "balanced", "zones": "var:of_file"}
    requests = [
        ("/inventory", sent[1] | {"explain": True, "resolve": True, "skip_encrypted": True}, [SECRET]),
        ("/merge-vars", {"states": [after["inventory/20.tfstate"]], "explain": True}, [SECRET]),
        ("/hosts", sent[1] | {"pattern": "all:!missing"}, [SECRET]),
        ("/rollout", sent[1] | {"by": "var:marked", "skip_encrypted": True}, [SECRET]),
        ("/plays", sent[1] | {"playbook": "site.yml", "host": "web2"}, [SECRET, NAME]),
        ("/diff", {"before": sent[0], "after": sent[1], "explain": True}, [SECRET, NAME, PRIVATE]),
        ("/diff", {"before": sent[1], "after": sent[0], "playbook": "site.yml"}, [SECRET, NAME, PRIVATE]),
        ("/inventories", None, [SECRET, NAME]),
        ("/metrics", None, [SECRET, NAME]),
    ]
    for name in ["open", "labels", "closed"]:
        requests += [
            (f"/inventories/{name}?explain=true&resolve=true", None, [SECRET]),
            (f"/inventories/{name}", None, [SECRET]),
            (f"/inventories/{name}/hosts?strict=true", None, [SECRET]),
            (f"/inventories/{name}/rollout", {"max_down": [{"per": "var:of_file", "max": 1}]}, [SECRET]),
            (f"/inventories/{name}/dist-sort/batch", placement, [SECRET]),
        ]

    with hostorder(*flags, "--expose-vars=open", "--label-vars=labels=of_file", token=TOKEN) as server:

        def check_replies():
            for path, body, hidden in requests:
                reply = server.call(path, body, AUTHORIZED)
                assert reply.status in (200, 403, 422), (path, reply.body)
                shown = reply.body.decode() if path == "/metrics" else json.dumps(without_variables(reply.json))
                assert not markers_in(shown, hidden + ([] if reply.status == 200 else [NAME])), (path, shown)

        def listing():
            return server.call("/inventories", None, AUTHORIZED).json["inventories"][0]

        check_replies()
        assert markers_in(server.call("/inventories/open", None, AUTHORIZED).body.decode(), [SECRET])
        first = listing()
        write_files(mounted, after)
        wait_until(lambda: listing() != first)
        check_replies()
        assert not markers_in(server.log_path.read_text(), [SECRET, NAME, PRIVATE])
