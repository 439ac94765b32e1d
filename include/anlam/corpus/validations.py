"""A release's suites and validation results, in Great Expectations' own JSON."""

import json
from collections import Counter
from collections.abc import Iterator

from anlam.storage.output import VALIDATION, Output, find_output


def attach_validations(release: Output) -> None:
    """Those of every gate on the way to it. Like its verdict, they come after its manifest, and are written once."""
    store, seen = release.store, Counter[str]()
    for output in _lineage(release, {release.ref}):
        if data := store.read(f"{output.ref}/{VALIDATION}"):
            handoff = output.manifest.handoff
            seen[handoff] += 1
            name = handoff if seen[handoff] == 1 else f"{handoff}-{seen[handoff]}"
            suite = {"name": name, "expectations": [each["expectation_config"] for each in json.loads(data)["results"]]}
            store.create(f"{release.ref}/expectations/{name}.json", json.dumps(suite, ensure_ascii=False).encode())
            store.create(f"{release.ref}/validations/{name}.json", data)


def _lineage(output: Output, seen: set[str]) -> Iterator[Output]:
    yield output
    for ref in output.manifest.input_refs.values():
        if ref not in seen and (source := find_output(output.store, ref)):
            seen.add(ref)
            yield from _lineage(source, seen)
