"""Every command as a user runs it, in a fresh process, over a release of the paper's size."""

import shutil
import subprocess
import tempfile
from contextlib import nullcontext
from pathlib import Path

from tests.benchmarks.harness import ANLAM, argument_parser, measure_command, print_table
from tests.benchmarks.pages import print_pages
from tests.benchmarks.pipeline import SMALL_TEXT, fake_vertex, write_project
from tests.benchmarks.s3_server import s3_store

FORMATS = ("jsonl", "sentence-pairs", "contrastive", "solr", "skos", "wn-lmf", "parquet")


def commands(folder, data):
    (folder / "small.txt").write_text(SMALL_TEXT, encoding="utf-8")
    (folder / "few.txt").write_text("İCRA\nsözleşme\n", encoding="utf-8")
    longest = max((folder / "documents" / "0").iterdir(), key=lambda path: path.stat().st_size)
    shutil.copy(longest, folder / "large.md")
    large = f"{longest.stat().st_size / 1e6:.1f} MB"
    yield "", ["--help"]
    yield "", ["status"]
    yield "2 terms", ["terms", "few.txt"]
    yield "the whole list", ["terms", "terms.txt"]
    yield "one word", ["expand", "sözleşme"]
    for command in ("standardize", "contradictions", "extract"):
        yield "two sentences", [command, "small.txt"]
        yield large, [command, "large.md"]
    yield "all the documents", ["extract", "documents"]
    if data:
        yield "the thesaurus", ["dictionary", data.thesaurus]
    for name in FORMATS:
        yield name, ["export", "--format", name, "--out", f"export.{name}"]
    yield "", ["review"]
    yield "", ["plan"]
    yield "", ["doctor"]
    yield "--verify", ["doctor", "--verify"]


def timed(folder, data, repeats):
    def row(note, arguments, repeats):
        config = [] if arguments == ["--help"] else ["--config", "anlam.toml"]
        runs = [
            measure_command(ANLAM, *arguments, *config, cwd=folder, stderr=subprocess.DEVNULL) for _ in range(repeats)
        ]
        return f"`{arguments[0]}`", note, min(run.seconds for run in runs), max(run.peak_mb for run in runs)

    yield row("the first time; the fake's time counts", ["run", "--no-train"], 1)
    yield row("nothing has changed", ["run", "--no-train"], repeats)
    yield row("the same, with --recheck", ["run", "--no-train", "--recheck"], repeats)
    yield from (row(note, arguments, repeats) for note, arguments in commands(folder, data))


def main():
    parser = argument_parser(__doc__)
    parser.add_argument("--repeats", type=int, default=2, help="the best time of so many runs is shown")
    parser.add_argument(
        "--s3", type=int, metavar="MS", help="keep the store in SeaweedFS, with this delay on each reply"
    )
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch, fake_vertex(options.data) as google:
        folder = Path(scratch)
        with nullcontext("store") if options.s3 is None else s3_store(folder, options.s3) as store:
            config = write_project(folder, options.data, google.settings(extract=False), store=store)
            rows = timed(folder, options.data, options.repeats)
            print_table("Commands", ["Command", "Input", "Seconds", "Peak MB"], rows)
            print_pages(config)


if __name__ == "__main__":
    main()
