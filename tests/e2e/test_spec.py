"""The server against its OpenAPI document, and the document's page in a real browser."""

import shutil

import pytest
from playwright.sync_api import expect, sync_playwright

from harness import ROOT, TOKEN, hostorder, run

CONFORMANCE = ["status_code", "content_type", "response_headers", "response_schema"]
CHECKS = ",".join(
    ["not_a_server_error", "ignored_auth", "unsupported_method", *(f"{c}_conformance" for c in CONFORMANCE)]
)
QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-sync", "--disable-quic"]


@pytest.fixture(scope="module")
def mounted():
    with hostorder(f"--inventory=prod={ROOT}/examples/inventory", "--expose-vars=prod", token=TOKEN) as server:
        yield server


def test_schemathesis_finds_no_reply_outside_the_spec(mounted, tmp_path, request):
    # Random names would all be 404s.
    (tmp_path / "schemathesis.toml").write_text('[parameters]\n"path.name" = "prod"\n')
    command = ["schemathesis", "run", ROOT / "openapi.yaml", f"--url={mounted.url}", f"--checks={CHECKS}", "--seed=1"]
    command += [f"--max-examples={request.config.getoption('--examples')}", f"--header=Authorization: Bearer {TOKEN}"]
    done = run([*command, "--suppress-health-check=all", "--generation-database=none"], tmp_path)
    print(done.stdout[-3000:])
    assert done.returncode == 0, done.stdout


def test_every_example_runs_from_the_docs_page(mounted):
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=QUIET)
        page, urls, complaints = browser.new_page(viewport={"width": 1200, "height": 1500}), [], []
        page.on("request", lambda request: urls.append(request.url))
        page.on("console", lambda message: message.type == "error" and complaints.append(message.text))
        page.goto(mounted.url)

        page.locator("button.authorize").click()
        page.locator(".modal-ux input").fill(TOKEN)
        page.locator(".modal-ux button.authorize").click()
        page.locator(".modal-ux button.btn-done").click()

        operations = page.locator(".opblock")
        expect(operations).to_have_count((ROOT / "openapi.yaml").read_text().count("operationId:"))
        for number, operation in enumerate(operations.all()):
            operation.locator(".opblock-summary-control").click()
            operation.locator("button.execute").click()
            expect(operation.locator(".live-responses-table tbody .response-col_status")).to_have_text(
                "200", timeout=30_000
            )
            if number == 0:
                page.screenshot(path=ROOT / "target/docs-page.png", full_page=True)
            operation.locator(".opblock-summary-control").click()
        browser.close()
    assert [url for url in urls if not url.startswith((mounted.url + "/", "data:"))] == []
    assert complaints == []
