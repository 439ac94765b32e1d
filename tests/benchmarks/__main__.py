"""Runs every benchmark, each in a process of its own."""

import subprocess
import sys

from tests.benchmarks.harness import argument_parser

ALWAYS = ["clustering", "pipeline", "interfaces", "language", "serving", "training", "vectors"]
ON_REAL_DATA = ["cost", "dictionary_filter", "rules", "use"]

if __name__ == "__main__":
    data = argument_parser(__doc__).parse_args().data
    for name in ALWAYS + (ON_REAL_DATA if data else []):
        subprocess.run([sys.executable, "-m", f"tests.benchmarks.{name}", *sys.argv[1:]], check=True)
