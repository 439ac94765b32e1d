"""The saved report, opened from disk."""

import subprocess

import pytest
from playwright.sync_api import expect

from anlam.report.search import search
from tests.fakes.project import TERMS, Project
from tests.stack import browser

MORE = "sözleşmesiz,kontratsız\nyaşama hakkı,hayat hakkı\nmahkeme masrafı,yargılama gideri\nkâr,kazanç\n"
QUERIES = {
    "sözleşmeler": "sözleşme",
    "tanığın": "tanık",
    '"sözleşme",': "sözleşme",
    "sözleşmesi": "sözleşme",
    "IS  sozlesmeleri": "iş sözleşmesi",
    "LPG'nin": "LPG",
    "kar": "kâr",
    "Yasama hakkı": None,
    "tebligat": "tebligat",
    "(": None,
}


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    """Last month's release, and two revisions of this month's. The second turns an antonym into a synonym."""
    project = Project(tmp_path_factory.mktemp("report"), gates={"max_drift": 10})

    def run(month):
        subprocess.run(project.command("run", "--no-train", "--month", month), check=True)

    project.list_terms(TERMS[:14])
    run("2026-11")
    project.list_terms(TERMS)
    run("2026-12")
    (project.folder / "dictionary.csv").write_text(MORE)
    (project.folder / "review.csv").write_text("term1,term2,decision\ntaşınır,taşınmaz,synonym\n")
    project.configure(inputs={"reviews": ["review.csv"]})
    run("2026-12")
    return project


@pytest.fixture
def page(project):
    with browser.new_page(width=360, height=740) as page:
        page.goto((project.folder / "store" / project.release.ref / "report.html").as_uri())
        yield page


def test_it_finds_what_the_tab_finds(page, project):
    for query, meant in QUERIES.items():
        found = search(project.release, "tr", query)
        assert found["term"] == meant
        page.get_by_role("searchbox", name="Search the corpus").fill("")
        expect(page.locator("#found")).to_be_hidden()
        page.get_by_role("searchbox", name="Search the corpus").fill(query)
        expect(page.locator("#found")).to_be_visible()
        shown = page.locator("#found button").evaluate_all("all => all.map(button => button.firstChild.data)")
        others = found["terms"][bool(found["pairs"]) :]
        assert sorted(shown) == sorted(each["term"] for each in found["pairs"] + others), query
        assert ("has no pairs" in page.locator("#found").inner_text()) == (not found["pairs"])


def test_every_change_can_be_paged_to_and_the_flip_comes_first(page, project):
    since_revision, since_month = page.locator(".changes").all()
    expect(since_revision.locator("tr").first).to_contain_text("antonym → synonym")
    seen, total = set(), project.release.manifest.rows["month_changes"]
    for start in range(0, total, 25):
        expect(since_month.locator("output")).to_contain_text(f"{start + 1}–")
        seen |= set(since_month.locator("tr").all_inner_texts())
        since_month.get_by_role("button", name="Next").click(force=True)
    assert len(seen) == total > 25


def test_it_is_readable_on_a_phone(page, project):
    assert page.evaluate("document.documentElement.scrollWidth <= innerWidth")
    page.get_by_role("link", name="Corpus", exact=True).click()
    heading = page.locator("#corpus h2").bounding_box()
    assert (
        page.evaluate("([x, y]) => document.elementFromPoint(x, y).tagName", [heading["x"] + 5, heading["y"] + 5])
        == "H2"
    )
    overflowing = "all => all.filter(label => label.scrollWidth > label.clientWidth + 1).length"
    assert page.locator(".columns div, .tiles a").evaluate_all(overflowing) == 0
    page.screenshot(path=project.folder / "phone.png", full_page=True)
