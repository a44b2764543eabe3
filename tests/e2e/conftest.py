import pytest

from harness import hostorder


def pytest_addoption(parser):
    parser.addoption("--inventories", type=int, default=60, help="how many random inventories to compare with Ansible")
    parser.addoption("--projects", type=int, default=40, help="how many random repositories to compare with Ansible")
    parser.addoption("--expressions", type=int, default=2000, help="how many random templates to compare with Ansible")
    parser.addoption(
        "--fleets", type=int, default=30, help="how many random fleets to change and compare with a solver"
    )
    parser.addoption("--playbooks", type=int, default=20, help="how many random playbooks to compare with real plays")
    parser.addoption("--secrets", type=int, default=6, help="how many random projects to search for leaks")
    parser.addoption("--soak-seconds", type=int, default=15, help="the length of the mixed load")
    parser.addoption("--examples", type=int, default=40, help="how many requests schemathesis makes per route")


@pytest.fixture(scope="session")
def server():
    with hostorder() as running:
        yield running
