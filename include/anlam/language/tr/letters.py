from unicodedata import normalize

from anlam.language import spelling

# Turkish letters as they come out of a PDF's private font, or of Windows-1254 read as Western European.
CHARACTERS = spelling.translation(dict(zip("ĐÝýÞþÐðȘș", "İİıŞşĞğŞş", strict=True)))


def lower(text: str) -> str:
    dotted = normalize("NFC", text).replace("I", "ı").replace("İ", "i")
    return normalize("NFC", dotted.lower().replace("i\u0307", "i"))


def upper(text: str) -> str:
    return text.replace("i", "İ").upper()
