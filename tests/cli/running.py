from typer.testing import CliRunner

from tailsieve.worker.cli import app


def run(*arguments, status=0):
    """A command's output and errors, from this process."""
    result = CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False)
    assert result.exit_code == status, result.output
    return result.output
