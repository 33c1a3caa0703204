"""The alert rules, their cases and their runbook."""

import re
import subprocess
from pathlib import Path

import pytest
import yaml

ROOT = Path(__file__).parents[2]
FOLDER = ROOT / "ops" / "monitoring"
[GROUP] = yaml.safe_load((FOLDER / "alerts.yml").read_text())["groups"]
ALERTS = {rule["alert"]: rule for rule in GROUP["rules"] if "alert" in rule}


@pytest.mark.parametrize("command", ["check config prometheus.yml", "test rules alerts.test.yml"])
def test_promtool_passes(command):
    result = subprocess.run(["promtool", *command.split()], cwd=FOLDER, capture_output=True, text=True)
    assert result.returncode == 0, result.stdout + result.stderr


def test_each_alert_has_a_firing_case_and_a_quiet_one():
    tests = yaml.safe_load((FOLDER / "alerts.test.yml").read_text())["tests"]
    seen = {(case["alertname"], bool(case["exp_alerts"])) for t in tests for case in t["alert_rule_test"]}
    assert seen == {(name, firing) for name in ALERTS for firing in (True, False)}


def test_each_alert_links_to_its_runbook_entry():
    assert re.findall(r"^## (Tailsieve\w+)$", (ROOT / "docs/runbook.md").read_text(), re.M) == list(ALERTS)
    for name, rule in ALERTS.items():
        assert rule["annotations"]["runbook"] == f"docs/runbook.md#{name.lower()}"
