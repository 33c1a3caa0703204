"""A worker process that can be trapped, signalled and started again."""

import signal
import subprocess
import sys
from collections.abc import Mapping
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
SESSION_SECONDS = 3
SHUTDOWN_SECONDS = 25
DEFAULTS = {
    "session-timeout": SESSION_SECONDS,
    "transaction-timeout": 6,
    "shutdown-timeout": SHUTDOWN_SECONDS,
    "metrics-port": 0,
}


class WorkerProcess:
    """Starts when made. `options` are those of `tailsieve run`, and every life appends to `log`."""

    def __init__(self, folder: Path, name: str, options: Mapping[str, object]) -> None:
        self.name, self.log, self._trap = name, folder / f"{name}.log", folder / f"{name}.trap"
        self._flags = [f"--{key}={value}" for key, value in {**DEFAULTS, **options}.items()]
        self.start()

    def start(self) -> None:
        self._trap.unlink(missing_ok=True)
        command = [sys.executable, "-m", "ops.chaos.trapped", str(self._trap), "run", *self._flags]
        with self.log.open("ab") as log:
            self._log_start = log.tell()
            self.process = subprocess.Popen(
                command, cwd=ROOT, stdin=subprocess.DEVNULL, stdout=log, stderr=log
            )

    def alive(self) -> bool:
        return self.process.poll() is None

    def output(self) -> str:
        """What this life has logged."""
        return self.log.read_bytes()[self._log_start :].decode(errors="replace")

    def connected(self) -> bool:
        return "Metrics at" in self.output()

    def arm(self, step: str, number: signal.Signals) -> None:
        """The worker will send itself the signal when it next reaches the step."""
        partial = self._trap.with_suffix(".partial")
        partial.write_text(f"{step} {number.name}")
        partial.replace(self._trap)

    def sprung(self) -> bool:
        return not self._trap.exists()

    def megabytes(self) -> float:
        """Resident memory."""
        command = ["ps", "-o", "rss=", "-p", str(self.process.pid)]
        return int(subprocess.run(command, capture_output=True, check=False).stdout or 0) / 1024

    def terminate(self) -> int:
        """Sends SIGTERM and gives the exit status. Raises if the worker outlives its deadline."""
        self.process.terminate()
        return self.process.wait(SHUTDOWN_SECONDS + 10)

    def kill(self) -> None:
        self.process.kill()
        self.process.wait()
