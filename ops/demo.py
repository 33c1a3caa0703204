"""`make demo`: run `tailsieve demo` on a broker of its own, or over files if none can be had."""

import subprocess
import sys
import tempfile
from contextlib import ExitStack
from pathlib import Path

from ops.jvm import ServerError
from ops.kafka import Broker


def main() -> int:
    command = [sys.executable, "-m", "tailsieve.worker.cli", "demo", *sys.argv[1:]]
    with ExitStack() as cleanup:
        data = Path(cleanup.enter_context(tempfile.TemporaryDirectory(prefix="tailsieve-demo-")))
        print("Starting Apache Kafka on loopback. The first run fetches it with Maven.", flush=True)
        try:
            broker = cleanup.enter_context(Broker(data))
        except ServerError as error:
            print(f"{error}\nRunning the same worker over files instead.", flush=True)
        else:
            command += ["--bootstrap-servers", broker.address]
        return subprocess.run(command, check=False).returncode


if __name__ == "__main__":
    try:
        sys.exit(main())
    except KeyboardInterrupt:
        sys.exit(130)
