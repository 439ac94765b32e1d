from pathlib import Path

import pytest

import anlam

CONTRACT = Path(__file__).parents[2].joinpath("fixtures", "employment-contract.txt").read_text(encoding="utf-8")


def test_a_contracts_three_contradictions_are_found_and_nothing_else(legal):
    found = anlam.contradictions(CONTRACT, legal)
    assert [(each.kind, CONTRACT[each.start1 : each.end1], CONTRACT[each.start2 : each.end2]) for each in found] == [
        ("antonym", "belirsiz", "belirli"),
        ("amount", "iki aydır", "dört aydır"),
        ("negation", "dahildir", "dahil değildir"),
    ]
    assert (found[1].line, found[1].line2) == (7, 23)
    assert found[1].passage == "Deneme süresi iki aydır … Madde 11 - Deneme süresi dört aydır"


def test_within_a_paragraph_the_sides_must_be_near(legal):
    assert anlam.contradictions(CONTRACT, legal, within="paragraph") == []
    assert len(anlam.contradictions("Sözleşme geçerlidir. Sözleşme geçersizdir.", legal, within="paragraph")) == 1


@pytest.mark.parametrize(
    ("first", "second", "count"),
    [
        ("Kiracı daireyi devredebilir", "Kiracı daireyi devredemez", 1),
        ("Aylık kira bedeli 12.500 TL'dir", "Aylık kira bedeli on beş bin Türk lirasıdır", 1),
        ("Aylık kira bedeli 15.000 TL'dir", "Aylık kira bedeli on beş bin Türk lirasıdır", 0),
        ("Garanti süresi iki yıldır", "Garanti süresi 24 aydır", 0),
        ("Gecikme faizi %3 olarak uygulanır", "Gecikme faizi yüzde beş olarak uygulanır", 1),
        ("Sözleşme geçerli değildir", "Sözleşme geçersizdir", 0),
        ("İşçi sözleşmeyi feshedebilir", "İşveren sözleşmeyi feshedebilir", 0),
        ("Teslim süresi on gündür", "Ödeme otuz gün içinde bankadan yapılır", 0),
    ],
)
def test_two_statements_contradict_only_on_one_subject(legal, first, second, count):
    assert len(anlam.contradictions(f"{first}.\n\n{second}.", legal)) == count


@pytest.mark.parametrize("text", ["", "  \n", "1. 2. 3.", "BAŞLIK"])
def test_a_text_with_no_statement_has_none(legal, text):
    assert anlam.contradictions(text, legal) == []
