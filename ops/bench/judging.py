"""Prints the CPU µs that `judge` takes for each row of some label files: SNAPSHOT FILE...

It uses only what the release has too, so that it can run on either.
"""

import csv
import sys
import time
from pathlib import Path

from xopen import xopen

from tailsieve.knowledge import Validator
from tailsieve.schemas.events import Candidate


def read_rows(path: Path) -> tuple[list[Candidate], list[bool]]:
    with xopen(path, encoding="utf-8", newline="") as file:
        rows = list(csv.DictReader(file, delimiter="\t"))
    candidates = [
        Candidate(row["subject"], row["relation"], row["object"], sentence=row["sentence"]) for row in rows
    ]
    return candidates, [row["label"] == "1" for row in rows]


def main() -> None:
    validator = Validator.open(sys.argv[1])
    validator.warm()
    for name in sys.argv[2:]:
        candidates, _ = read_rows(Path(name))
        validator.judge(candidates[::50])
        began = time.process_time()
        validator.judge(candidates)
        print(1e6 * (time.process_time() - began) / len(candidates))


if __name__ == "__main__":
    main()
