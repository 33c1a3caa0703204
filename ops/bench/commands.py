"""`build`, `explain` and `judge` as a user runs them, beside the last release."""

import os
import subprocess
import time
from collections.abc import Iterator
from pathlib import Path
from random import Random
from statistics import median

from ops.accuracy import TAILSIEVE, benchmark_sources
from ops.bench import candidates
from ops.bench.release import released
from tailsieve.knowledge.sources.tables import read_seeds
from tailsieve.schemas.events import Candidate


def _seconds(environment: dict[str, str], *arguments: str | Path) -> tuple[float, float]:
    """Wall and CPU."""
    began, before = time.monotonic(), os.times()
    subprocess.run([*TAILSIEVE, *arguments], env=environment, stdout=subprocess.DEVNULL, check=True)
    return time.monotonic() - began, sum(os.times()[2:4]) - sum(before[2:4])


def _row(name: str, old: float, new: float) -> str:
    return f"| {name} | {old:.1f} | {new:.1f} | {old / new:.1f} |"


def beside_release(folder: Path, data: Path, rounds: int, *, with_text: bool) -> Iterator[str]:
    """Each side starts with no compiled code, and leaves its snapshot in the folder, as `old` or `new`."""
    sides = {"old": released(folder), "new": dict(os.environ)}
    for name, environment in sides.items():
        environment |= {
            "XDG_CACHE_HOME": str(folder / f"cache-{name}"),
            "TAILSIEVE_SNAPSHOT": str(folder / name),
        }
    sources, title = (benchmark_sources(data), "benchmark") if with_text else (["--starter"], "starter")
    yield f"| On the {title} snapshot | 0.1.0 | Now | Times faster |"
    yield "|---|---:|---:|---:|"
    yield _row(
        "`build`, s",
        *(_seconds(own, "build", *sources, "--out", folder / name)[0] for name, own in sides.items()),
    )
    explain = "explain", "Nairobi", "capital of", "Kenya"
    yield _row("The first `explain`, s", *(_seconds(own, *explain)[0] for own in sides.values()))
    yield _row(
        "A later one, s",
        *(median(_seconds(own, *explain)[0] for _ in range(rounds)) for own in sides.values()),
    )
    seeds = [
        Candidate(each.subject, each.relation, each.object) for _, each in read_seeds(data / "seeds.tsv")
    ]
    streams = {
        "isA": candidates.distinct(data, 300_000),
        "relations": Random(0).sample(seeds, len(seeds)),
        "relations with a sentence": candidates.with_sentences(data),
    }
    for name, stream in streams.items():
        whole, few = folder / "whole.jsonl", folder / "few.jsonl"
        for path, own in ((whole, stream), (few, stream[:: len(stream) // 100])):
            path.write_bytes(b"\n".join(candidates.encoded(own)))
        for side in sides.values():
            _seconds(side, "judge", few)  # This one may compile.
        runs = [
            [_seconds(own, "judge", whole)[1] - _seconds(own, "judge", few)[1] for own in sides.values()]
            for _ in range(rounds)
        ]
        old, new = (1e6 * median(own) / (len(stream) - 100) for own in zip(*runs, strict=True))
        yield _row(f"`judge` on a file of {name}, CPU µs a candidate", old, new)
