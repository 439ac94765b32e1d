"""An operator at Airflow's UI, in headless Chromium."""

import shutil
from contextlib import contextmanager

from playwright.sync_api import sync_playwright

QUIET = ["--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-component-update"]


@contextmanager
def logged_in(cluster, user):
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=QUIET)
        page = browser.new_page(base_url=cluster.services.url, viewport={"width": 1600, "height": 1000}, locale="en-US")
        page.set_default_timeout(180_000)
        try:
            page.goto("/auth/login/")
            page.locator("#username").fill(user)
            page.locator("#password").fill(cluster.passwords[user])
            page.locator("#password").press("Enter")
            page.wait_for_url(lambda url: "/auth/" not in url)
            yield page
        except Exception:
            page.screenshot(path=cluster.services.folder / "logs" / "browser.png")
            raise
        finally:
            browser.close()


@contextmanager
def accepted(page, address):
    """Waits for the change that a click asks for."""

    def is_the_change(reply):
        request = reply.request
        return address in reply.url and request.method != "GET" and '"dry_run":true' not in (request.post_data or "")

    with page.expect_response(is_the_change) as reply:
        yield
    assert reply.value.ok, reply.value.text()


def approve(page, run, task):
    page.goto(f"{run.page}/tasks/{task}/required_actions")
    with accepted(page, "/hitlDetails"):
        page.get_by_role("button", name="Approve").click()


def clear_with_airflows_button(page, run, task, index):
    page.goto(f"{run.page}/tasks/{task}/mapped/{index}")
    page.get_by_role("button", name="Clear Task Instance").or_(
        page.get_by_role("button", name="Press shift+c to clear")
    ).first.click()
    with accepted(page, "/clearTaskInstances"):
        page.get_by_role("dialog").get_by_role("button", name="Confirm").click()


def retry_from_the_tab(page, run):
    page.goto(run.page)
    page.locator("a[href$='/plugin/anlam']").click()
    with accepted(page, "/retry"):
        page.frame_locator("iframe").get_by_role("button", name="Retry failed shards").click()
