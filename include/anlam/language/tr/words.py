from pathlib import Path

from anlam.language.wordlists import read_word_lists

WORDS = read_word_lists(Path(__file__).with_name("words.toml"))
