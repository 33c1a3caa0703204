"""What running a Java server on loopback takes. Needs only the standard library."""

import hashlib
import shutil
import subprocess
import tempfile
from pathlib import Path

CACHE = Path(__file__).resolve().parents[1] / ".cache"
JVM_OPTIONS = ["-Xms64m", "-Xmx512m", "-XX:+UseSerialGC", "-XX:TieredStopAtLevel=1", "-XX:-UsePerfData"]


class ServerError(Exception):
    """A server could not be fetched or started. The message says what to do."""


def program(name: str) -> str:
    path = shutil.which(name)
    if path is None:
        raise ServerError(
            f"`{name}` is not installed. A local server needs Java 17 or later and Maven: "
            "`apt install default-jre-headless maven` or `brew install maven`."
        )
    return path


def run(command: list[str], failure: str) -> None:
    result = subprocess.run(command, capture_output=True, text=True, check=False)
    if result.returncode:
        raise ServerError(f"{failure}:\n{(result.stdout + result.stderr)[-3000:]}")


def fetch_jars(pom: Path) -> Path:
    """The folder of a server's jars, fetched once for each version of pom.xml."""
    jars = CACHE / pom.parent.name / hashlib.sha256(pom.read_bytes()).hexdigest()[:12]
    if jars.is_dir():
        return jars
    jars.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=jars.parent) as scratch:
        partial = Path(scratch, "jars")
        goal = ["dependency:copy-dependencies", f"-DoutputDirectory={partial}"]
        run([program("mvn"), "-B", "-q", "-f", str(pom), *goal], f"Maven could not fetch {pom.parent.name}")
        try:
            partial.rename(jars)
        except OSError:
            if not jars.is_dir():  # Otherwise another process fetched them first.
                raise
    return jars


def java_command(pom: Path) -> list[str]:
    """All but the main class and its arguments."""
    return [program("java"), *JVM_OPTIONS, "-cp", str(fetch_jars(pom) / "*")]
