"""In a random repository, `hostorder inventory` must say what `ansible-inventory --list` says there."""

import json
import os
from concurrent.futures import ThreadPoolExecutor

from harness import BINARY, output_of, run, write_files
from random_project import PASSWORDS, RandomProject


def encrypt(paths, vault_id, scratch):
    """The default id gives format 1.1, and any other 1.2."""
    write_files(scratch, {"password": PASSWORDS[vault_id]})
    if paths:
        output_of(["ansible-vault", "encrypt", f"--vault-id={vault_id}@password", *paths], scratch)


def encrypted_values(scratch):
    """Each encrypted text, with what it holds."""
    values = {}
    for vault_id, plain in [("default", "hunter2"), ("prod", "sixteen letters.\né")]:
        write_files(scratch, {"value": plain})
        encrypt(["value"], vault_id, scratch)
        values[(scratch / "value").read_text()] = plain
    return values


def decrypted(value, plain_of):
    """ansible-inventory prints an encrypted value as it is, even with the password."""
    if isinstance(value, dict) and list(value) == ["__ansible_vault"]:
        return plain_of[value["__ansible_vault"]]
    if isinstance(value, dict):
        return {key: decrypted(item, plain_of) for key, item in value.items()}
    return value


def members(listing, group):
    entry = listing.get(group, {})
    return set(entry.get("hosts", [])).union(*(members(listing, child) for child in entry.get("children", [])))


def compare(project, directory, server, plain_of):
    """Returns whether Ansible could read it."""
    # On standard output it would black out all that it has decrypted.
    printed = directory.with_suffix(".json")
    theirs = run(
        ["ansible-inventory", "--list", f"--output={printed}", *project.flags], directory, **project.environment
    )
    ours = run([BINARY, "inventory", "--json", *project.flags], directory, **project.environment)
    assert (ours.returncode == 0) == (theirs.returncode == 0), (directory, ours.stderr[-900:], theirs.stderr[-900:])
    if theirs.returncode != 0:
        return False
    listing, reply = json.loads(printed.read_text()), json.loads(ours.stdout)
    # As text, since 1 == 1.0 == True in Python. Ansible leaves out a host that has no variables.
    hostvars = json.dumps({host: own for host, own in reply["hostvars"].items() if own}, sort_keys=True)
    assert hostvars == json.dumps(decrypted(listing["_meta"]["hostvars"], plain_of), sort_keys=True), directory
    for group, hosts in reply["groups"].items():
        assert set(hosts) == members(listing, group), (directory, group)
    top_level = [group for group in reply["groups"] if group in listing["all"]["children"]]
    assert set(top_level) == set(listing["all"]["children"]), directory

    if not project.environment and not project.has_vault:
        sent = {"files": project.files, "inventory": []}
        for name, _, value in (flag.partition("=") for flag in project.flags):
            sent |= {"playbook_dir": value} if name == "--playbook-dir" else {"inventory": [*sent["inventory"], value]}
        served = server.call("/inventory", {"project": sent}).json
        assert "failed" not in served, (directory, served)
        assert (served["groups"], served["hostvars"]) == (reply["groups"], reply["hostvars"]), directory
    return True


def test_agrees_with_ansible_inventory(server, tmp_path, request):
    plain_of = encrypted_values(tmp_path)
    in_yaml = [f"!vault {json.dumps(text)}" for text in plain_of]
    projects = {
        tmp_path / str(seed): RandomProject(seed, in_yaml) for seed in range(request.config.getoption("--projects"))
    }
    for directory, project in projects.items():
        write_files(directory, project.files)
    for vault_id in PASSWORDS:
        files = [
            (directory / name, id)
            for directory, project in projects.items()
            for name, id in project.secret_files.items()
        ]
        encrypt([path for path, its_id in files if its_id == vault_id], vault_id, tmp_path)

    with ThreadPoolExecutor(os.cpu_count()) as pool:
        outcomes = [
            pool.submit(compare, project, directory, server, plain_of) for directory, project in projects.items()
        ]
    faults = [outcome.exception() for outcome in outcomes if outcome.exception()]
    assert not faults, f"{len(faults)} differ:\n" + "\n".join(str(fault)[:1500] for fault in faults[:8])
    valid = sum(outcome.result() for outcome in outcomes)
    print(f"{len(projects)} projects agree, of which Ansible can read {valid}")
    assert valid > len(projects) / 2
