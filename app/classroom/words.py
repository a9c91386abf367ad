"""What a student's page says around the game. The game's own words come from its wording."""

import tomllib
from functools import cache
from pathlib import Path

SHELF = Path(__file__).with_name("languages")
Words = dict[str, str]


@cache
def words_in(language: str) -> Words:
    """By a wording's `language`, such as `de-AT`. One that we lack gets English around its own words."""
    files = {path.stem: path for path in SHELF.glob("*.toml")}
    return tomllib.loads(files.get(language.casefold().partition("-")[0], files["en"]).read_text("utf-8"))
