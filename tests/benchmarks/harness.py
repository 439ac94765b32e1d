"""What every benchmark shares: the real data, measurement in a fresh process, and the table."""

import argparse
import json
import lzma
import multiprocessing
import random
import resource
import subprocess
import sys
import tarfile
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from typing import Any, NamedTuple

CACHE = Path.home() / ".cache" / "anlam" / "benchmarks"
ANLAM = Path(sys.executable).with_name("anlam")
PAPER_TERMS = 111_714
RSS_UNITS_PER_MB = 2**20 if sys.platform == "darwin" else 2**10

# A process inherits the peak memory of the one that starts it, so a command is started by a nearly empty one.
LAUNCHER = """
import json, resource, subprocess, sys, time
start = time.perf_counter()
output = subprocess.run(sys.argv[1:], stdout=subprocess.PIPE, encoding="utf-8", errors="replace", check=True).stdout
seconds, usage = time.perf_counter() - start, resource.getrusage(resource.RUSAGE_CHILDREN)
json.dump([seconds, usage.ru_utime + usage.ru_stime, usage.ru_maxrss, output], sys.stdout)
"""


class Data(NamedTuple):
    statutes: Path  # a folder of Markdown files
    lexicon: Path  # {"words": [...]}
    thesaurus: Path  # MyThes
    kenet_split: Path  # a folder of pairs
    packed: Path  # the folder given as --data


class Measured(NamedTuple):
    seconds: float
    cpu_seconds: float
    peak_mb: float
    result: Any  # what the function returned, or what the command printed


def argument_parser(description):
    """Its `data` is a `Data`, or None when the benchmark should generate its own."""
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("--data", type=unpack, metavar="DIR", help="the folder of real data, archives packed")
    return parser


def unpack(folder):
    archives = ["statutes.tar.xz", "paper-lexicon.json.xz", "th_tr_TR_v2.dat.xz", "kenet-split.tar.xz"]
    if missing := [name for name in archives if not Path(folder, name).is_file()]:
        raise argparse.ArgumentTypeError(f"{folder} lacks {', '.join(missing)}")
    return Data(*(unpacked(Path(folder, name)) for name in archives), packed=Path(folder))


def unpacked(archive):
    def extract(target):
        if archive.name.endswith(".tar.xz"):
            with tarfile.open(archive) as tar:
                tar.extractall(target.parent, filter="data")
        else:
            target.write_bytes(lzma.decompress(archive.read_bytes()))

    return cached(archive.stem.removesuffix(".tar"), extract)


def cached(name, make):
    """The file or folder of this name in the cache. If it is missing, `make(path)` writes it, whole or not at all."""
    if not (CACHE / name).exists():
        CACHE.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=CACHE) as scratch:
            make(Path(scratch, name))
            Path(scratch, name).replace(CACHE / name)
    return CACHE / name


def term_list(data, scale=1):
    """The paper's lexicon or, without it, phrases of the wordnet's words. More are made by adding a word."""
    draw = random.Random(0)
    if data:
        terms = json.loads(data.lexicon.read_text(encoding="utf-8"))["words"]
    else:
        from anlam.knowledge import load_knowledge

        words = sorted({word for term in load_knowledge("tr").starter_terms() for word in term.split()})
        terms = [" ".join(draw.sample(words, draw.choice([2, 2, 3]))) for _ in range(PAPER_TERMS)]
    distinct = {term.lower(): term for term in terms}.values()
    return terms + [f"{draw.choice(terms).split()[0]} {term}" for _ in range(scale - 1) for term in distinct]


def measure(function, *args, **kwargs):
    """Calls a module-level function in a fresh process. The times are the call's; the peak is the whole process's."""
    context = multiprocessing.get_context("forkserver")
    context.set_forkserver_preload([])
    with ProcessPoolExecutor(1, context) as pool:
        return pool.submit(_timed, function, args, kwargs).result()


def _timed(function, args, kwargs):
    start, cpu_start = time.perf_counter(), time.process_time()
    result = function(*args, **kwargs)
    seconds, cpu_seconds = time.perf_counter() - start, time.process_time() - cpu_start
    peak = max(resource.getrusage(who).ru_maxrss for who in (resource.RUSAGE_SELF, resource.RUSAGE_CHILDREN))
    return Measured(seconds, cpu_seconds, peak / RSS_UNITS_PER_MB, result)


def measure_command(*command, **options):
    """Runs a command that must succeed. `options` (cwd, env, stderr...) go to `subprocess.run`."""
    launcher = [sys.executable, "-S", "-c", LAUNCHER, *map(str, command)]
    report = subprocess.run(launcher, stdout=subprocess.PIPE, check=True, **options).stdout
    seconds, cpu_seconds, peak, output = json.loads(report)
    return Measured(seconds, cpu_seconds, peak / RSS_UNITS_PER_MB, output)


def print_table(title, header, rows):
    """Prints Markdown, each row as soon as it is known."""
    print(f"\n### {title}\n\n| {' | '.join(header)} |\n|{'---|' * len(header)}", flush=True)
    for row in rows:
        print(f"| {' | '.join(map(_cell, row))} |", flush=True)


def _cell(value):
    if isinstance(value, float):
        return f"{value:,.0f}" if value >= 100 else f"{value:.3g}"
    return f"{value:,}" if type(value) is int else str(value)
