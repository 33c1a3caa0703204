"""`python -m ops.chaos.trapped TRAP run ...` is `tailsieve run ...` with a trap in its transaction.

When the file TRAP holds "STEP SIGNAL", the worker removes it at that step and sends itself the signal.
"""

import importlib
import signal
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

STEPS = ("judged", "published", "flushed", "offsets-sent", "committed")


def install(trap: Path) -> None:
    def reach(step: str | None) -> None:
        if trap.exists():
            wanted, name = trap.read_text().split()
            if wanted == step:
                trap.unlink()
                signal.raise_signal(signal.Signals[name])

    def between(before: str | None, call: Callable[..., Any], after: str | None) -> Callable[..., Any]:
        def trapped(*arguments: Any, **options: Any) -> Any:
            reach(before)
            result = call(*arguments, **options)
            reach(after)
            return result

        return trapped

    # Subclassed, since a class written in C cannot be patched.
    for library, name in (("kafka", "KafkaProducer"), ("confluent_kafka", "Producer")):
        module = importlib.import_module(library)
        producer = getattr(module, name)
        steps = {
            "flush": between("published", producer.flush, None),
            "send_offsets_to_transaction": between(
                "flushed", producer.send_offsets_to_transaction, "offsets-sent"
            ),
        }
        setattr(module, name, type(name, (producer,), steps))

    transport = importlib.import_module("tailsieve.worker.transports.kafka.transport").KafkaTransport
    transport.commit = between("judged", transport.commit, "committed")


if __name__ == "__main__":
    install(Path(sys.argv.pop(1)))
    importlib.import_module("tailsieve.worker.cli").main()
