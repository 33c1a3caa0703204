"""`python -m ops.kafka --port N` runs the broker in the foreground."""

import argparse
import signal
import sys
import tempfile
from pathlib import Path

from ops.jvm import ServerError
from ops.kafka.broker import Broker


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m ops.kafka", description="A local Apache Kafka.")
    parser.add_argument("--port", type=int, default=19092)
    parser.add_argument("--data", type=Path, help="keep topics in this folder (default: discard on exit)")
    parser.add_argument("--set", action="append", default=[], metavar="KEY=VALUE", help="a broker property")
    options = parser.parse_args()
    if not all("=" in pair for pair in options.set):
        parser.error("--set takes KEY=VALUE")
    properties = dict(pair.split("=", 1) for pair in options.set)

    signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        with (
            tempfile.TemporaryDirectory(prefix="tailsieve-kafka-") as scratch,
            Broker(options.data or Path(scratch), options.port, properties) as broker,
        ):
            print(f"Kafka is ready on {broker.address}. Log: {broker.log}. Ctrl-C stops it.", flush=True)
            status = broker.wait()
            sys.exit(f"Kafka exited with status {status}:\n{broker.log.read_text()[-3000:]}")
    except ServerError as error:
        sys.exit(str(error))
    except KeyboardInterrupt:
        print("Kafka stopped.")


if __name__ == "__main__":
    main()
