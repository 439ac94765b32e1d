"""An operator at Airflow's UI, in headless Chromium."""

import shutil
from contextlib import contextmanager

from playwright.sync_api import expect, sync_playwright

expect.set_options(timeout=120_000)
QUIET = ["--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-component-update"]


@contextmanager
def new_page(width=1600, height=1000, **options):
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=QUIET)
        try:
            yield browser.new_context(viewport={"width": width, "height": height}, locale="en-US", **options).new_page()
        finally:
            browser.close()


@contextmanager
def logged_in(cluster, user, **size):
    with new_page(base_url=cluster.services.url, **size) as page:
        page.set_default_timeout(120_000)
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


@contextmanager
def accepted(page, address):
    """Waits for the change that a click asks for."""

    def is_the_change(reply):
        request = reply.request
        return address in reply.url and request.method != "GET" and '"dry_run":true' not in (request.post_data or "")

    with page.expect_response(is_the_change) as reply:
        yield
    assert reply.value.ok, reply.value.text()


def open_request(page, run, task):
    """The text of the request for approval, as Airflow shows it."""
    page.goto(f"{run.page}/tasks/{task}/required_actions")
    page.get_by_role("link", name="anlam tab").wait_for()
    return page.locator("body").inner_text()


def answer(page, choice):
    with accepted(page, "/hitlDetails"):
        page.get_by_role("button", name=choice).click()


def clear_with_airflows_button(page, run, task, index=None):
    page.goto(f"{run.page}/tasks/{task}" + ("" if index is None else f"/mapped/{index}"))
    page.get_by_role("button", name="Clear Task Instance").or_(
        page.get_by_role("button", name="Press shift+c to clear")
    ).first.click()
    with accepted(page, "/clearTaskInstances"):
        page.get_by_role("dialog").get_by_role("button", name="Confirm").click()


def open_tab(page, run):
    """By way of the run's own tabs, so that a role that cannot see ours fails."""
    page.goto(run.page)
    page.locator("a[href$='/plugin/anlam']").click()
    tab = page.frame_locator("iframe")
    tab.locator("h1").wait_for()
    return tab
