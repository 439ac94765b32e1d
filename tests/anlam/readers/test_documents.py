from io import BytesIO

import docx
import pytest
from docx.oxml import parse_xml
from docx.oxml.ns import nsdecls

from anlam.errors import AnlamError
from anlam.language import load_language
from anlam.readers.documents import read_document
from tests.fakes.office import pdf, workbook

PARAGRAPHS = [
    "Tanımlar",
    "a) Açık rıza: Özgür iradeyle açıklanan rızayı,",
    "b) Anonim hâle getirme: Verileri ayırmayı,",
]


@pytest.fixture
def read(tmp_path):
    def paragraphs(name, content):
        (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return [line for line in read_document(tmp_path / name, load_language("tr")).split("\n") if line]

    return paragraphs


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.txt", "\r\n".join(PARAGRAPHS).replace("Anonim ", "Anonim\r\n").encode("cp1254")),
        (
            "a.md",
            "## Tanımlar\na) **Açık rıza**: _Özgür_ iradeyle\naçıklanan [rızayı](http://x/y_z),\n\n---\n"
            "> b) Anonim\n> h&acirc;le getirme: Verileri ayırmayı,",
        ),
        (
            "a.HTM",
            "<title>x</title><style>p{}</style><h2>Tanımlar</h2><script>var a</script><!-- b --><p>a) <b>Aç</b>ık\n"
            "rıza: Özgür&nbsp;\x0biradeyle açıklanan rızayı,<table><tr><td>b)<td>Anonim h&acirc;le getirme:"
            "<td>Verileri ayırmayı,</table>".encode("cp1254"),
        ),
    ],
    ids=["text", "markdown", "html"],
)
def test_each_paragraph_is_one_line_without_markup(read, name, content):
    assert read(name, content) == PARAGRAPHS


def test_word_text_includes_tables_and_follows_tracked_changes(read):
    document, content = docx.Document(), BytesIO()
    document.add_heading(PARAGRAPHS[0])
    paragraph = document.add_paragraph("a)\tAçık rıza: ")
    for change, tag, text in [
        ("del", "delText", "eski"),
        ("moveFrom", "t", "taşınan"),
        ("ins", "t", PARAGRAPHS[1][14:]),
    ]:
        paragraph._p.append(parse_xml(f"<w:{change} {nsdecls('w')}><w:r><w:{tag}>{text}</w:{tag}></w:r></w:{change}>"))
    document.add_table(1, 1).cell(0, 0).text = PARAGRAPHS[2]
    document.save(content)
    assert read("a.docx", content.getvalue()) == PARAGRAPHS


def test_a_pdf_loses_its_line_breaks_hyphens_and_page_numbers(read):
    pages = (["Madde 1", "a) Kat mülki-", "yeti: bir arsa", "üzerinde ku-", "1"], ["rulan hak.", "b) Eklenti", "2"])
    assert read("a.pdf", pdf(*pages)) == ["Madde 1", "a) Kat mülkiyeti: bir arsa üzerinde kurulan hak.", "b) Eklenti"]


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("scan.pdf", pdf([]), "no text layer"),
        ("locked.pdf", pdf(["gizli"], password="x"), "encrypted"),
        ("cut.pdf", pdf(["metin"])[:200], "damaged"),
        ("sheet.docx", workbook([["a"]]), "not a Word document"),
        ("old.doc", b"\xd0\xcf\x11\xe0", "save it as docx"),
        ("deep.html", "<div>" * 5000 + "metin", "nested"),
        ("empty.html", "", "no text"),
        ("blank.md", "\n\n", "no text"),
    ],
    ids=lambda value: value[:20] if isinstance(value, str) else "",
)
def test_an_unreadable_document_is_refused_by_name_and_cause(read, name, content, cause):
    with pytest.raises(AnlamError, match=f"{name}: .*{cause}"):
        read(name, content)
