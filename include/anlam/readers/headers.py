"""What a column's name means."""

import tomllib
import unicodedata
from functools import cache
from importlib.resources import files


def plain(name: str) -> str:
    """Upper case, since only that brings the dotted and the dotless i together."""
    return "".join(filter(str.isalnum, unicodedata.normalize("NFKD", name.upper())))


class Headers:
    def __init__(self, roles: dict[str, str]) -> None:
        self._roles = roles

    def role(self, name: str) -> str | None:
        """Numbered columns, such as "Synonym 2", have the role of the bare name."""
        name = plain(name)
        return self._roles.get(name) or self._roles.get(name.rstrip("0123456789"))

    def find(self, role: str, names: list[str]) -> int | None:
        """The position of the column that fits the role best."""
        rank = {name: position for position, name in enumerate(self._roles)}
        fitting = [column for column, name in enumerate(names) if self.role(name) == role]
        return min(fitting, key=lambda column: rank.get(plain(names[column]), len(rank)), default=None)


@cache
def load_headers(code: str = "en") -> Headers:
    roles: dict[str, str] = {}
    for language in dict.fromkeys([code, "en"]):
        file = files("anlam.language") / language / "headers.toml"
        for role, names in tomllib.loads(file.read_text("utf-8") if file.is_file() else "").items():
            roles |= {plain(name): role for name in names}
    return Headers(roles)
