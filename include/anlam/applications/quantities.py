"""Amounts, rates and periods, in digits or in words."""

import re
from collections.abc import Iterator, Mapping
from typing import NamedTuple

COUNTED = re.compile(r" +[^\W\d]")


class Quantity(NamedTuple):
    value: float
    unit: str
    """Periods that can be converted have one unit: a year is 12 months of 30 days."""
    start: int
    end: int


class QuantityReader:
    def __init__(self, words: Mapping[str, frozenset[str]]) -> None:
        """From a language's `numbers`, such as `ten 10`, and `measures`, such as `weeks? day 7`."""
        self._numbers = {word: float(value) for word, value in map(str.split, words.get("numbers", ()))}
        measures = sorted((entry.rsplit(" ", 2) for entry in words.get("measures", ())), key=lambda each: -len(each[0]))
        self._measures = [
            (re.compile(rf"\s*(?:{pattern})(?!\w)"), unit, float(size)) for pattern, unit, size in measures
        ]
        self._number_word = "|".join(sorted(self._numbers, key=len, reverse=True)) or "(?!)"
        self._rates = {"%": 1.0} | {word: float(size) for word, size in map(str.split, words.get("rates_before", ()))}
        percent = "|".join(self._rates)
        figure = rf"\d+(?:[.,]\d+)*(?: (?:{self._number_word})\b)?|(?:(?:{self._number_word}) ?){{1,8}}"
        # Only a rate takes an ending on its number: yüzde yedisi.
        self._pattern = re.compile(rf"(?<![\w/.,])((?:{percent}) ?)?({figure})(?(1)\w*|\b)")

    def read(self, text: str, offset: int) -> Iterator[Quantity]:
        """`text` is in lower case. A small bare number counts if a word follows; its unit is ""."""
        for found in self._pattern.finditer(text):
            value, end = self._value(found[2]), found.start() + len(found[0].rstrip())
            units = (
                (after.end(), unit, size)
                for pattern, unit, size in self._measures
                if (after := pattern.match(text, end))
            )
            end, unit, size = (end, "%", self._rates[found[1].strip()]) if found[1] else next(units, (end, "", 1))
            if unit or (1 < value < 1000 and COUNTED.match(text, end)):
                yield Quantity(round(value * size, 6), unit, offset + found.start(), offset + end)

    def _value(self, figure: str) -> float:
        digits = re.match(r"([\d.,]*?)(?:[.,](\d\d?))?(?![\d.,])", figure)
        whole = re.sub(r"\D", "", digits[1]) if digits else ""
        total, part = 0.0, float(f"{whole}.{digits[2] or 0}") if digits and whole else 0.0
        for number in map(self._numbers.__getitem__, re.findall(self._number_word, figure)):
            if number >= 1000:
                total, part = total + (part or 1) * number, 0
            else:
                part = (part or 1) * number if number == 100 else part + number
        return total + part
