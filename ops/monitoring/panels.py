"""The Grafana dashboards' source. `python -m ops.monitoring.panels` writes them to dashboards/."""

import json
from pathlib import Path
from typing import Any, NamedTuple

FOLDER = Path(__file__).with_name("dashboards")
_SOURCE = {"type": "prometheus", "uid": "${datasource}"}


class Panel(NamedTuple):
    title: str
    query: str
    unit: str = "short"
    legend: str = "__auto"
    kind: str = "timeseries"


class Scope(NamedTuple):
    """Queries over the processes that a dashboard's variable selects, by a label of `worker_info`."""

    prefix: str
    label: str

    def of(self, series: str) -> str:
        chosen = f'{self.prefix}_worker_info{{{self.label}=~"${self.label}"}}'
        return f"({series} and on (job, instance) {chosen})"

    def total(self, metric: str, by: str = "") -> str:
        return f"sum by ({by}) {self.of(f'{self.prefix}_{metric}')}"

    def rate(self, metric: str, by: str = "") -> str:
        return f"sum by ({by}) {self.of(f'rate({self.prefix}_{metric}[$__rate_interval])')}"

    def share(self, metric: str, by: str, whole: str = "verdicts_total") -> str:
        return f"{self.rate(metric, by)} / on () group_left () {self.rate(whole)}"

    def quantile(self, rank: float, metric: str, by: str = "le") -> str:
        return f"histogram_quantile({rank}, {self.rate(f'{metric}_bucket', by)})"


def _on_call(live: Scope) -> list[Panel]:
    stages = live.quantile(0.95, "stage_duration_seconds", "le, stage")
    age = f"time() - min{live.of('tailsieve_snapshot_created_timestamp_seconds')}"
    cpu = live.of("rate(process_cpu_seconds_total[$__rate_interval])")
    return [
        Panel("Workers", live.total("worker_info"), kind="stat"),
        Panel("Workers refusing the active snapshot", live.total("snapshot_refused"), kind="stat"),
        Panel("Snapshot age", age, "s", kind="stat"),
        Panel("Records", live.rate("records_total", "instance"), "cps", "{{instance}}"),
        Panel("Lag", live.total("lag_records", "partition"), legend="{{partition}}"),
        Panel("Record age at commit, p95", live.quantile(0.95, "record_age_seconds"), "s", "p95"),
        Panel("Stage time, p95", stages, "s", "{{stage}}"),
        Panel("Dead letters", live.rate("dead_letters_total", "cause"), "cps", "{{cause}}"),
        Panel("Recoveries", live.rate("recoveries_total", "instance"), "cps", "{{instance}}"),
        Panel("Offset resets", live.total("offset_resets_total", "instance"), legend="{{instance}}"),
        Panel("Restarts", live.total("restarts", "instance"), legend="{{instance}}"),
        Panel("Workers by snapshot", live.total("snapshot_info", "snapshot"), legend="{{snapshot}}"),
        Panel("Cores used", cpu, legend="{{instance}}"),
        Panel("Cores that the reader uses", live.rate("reader_seconds_total"), legend="reader"),
        Panel("Resident memory", live.of("process_resident_memory_bytes"), "bytes", "{{instance}}"),
    ]


def _verdicts(scope: Scope) -> list[Panel]:
    reasons = f"{scope.rate('verdicts_total', 'decision, reason')} > 0"
    read = f"{scope.rate('reader_candidates_total')} / ({scope.rate('texts_total')} > 0)"
    dead = scope.share("dead_letters_total", "cause", "records_total")
    return [
        Panel("Decisions", scope.share("verdicts_total", "decision"), "percentunit", "{{decision}}"),
        Panel("Reasons", reasons, "cps", "{{decision}}: {{reason}}"),
        Panel("Scores", scope.rate("score_bucket", "le"), legend="{{le}}", kind="heatmap"),
        Panel("Median score", scope.quantile(0.5, "score"), legend="median"),
        Panel("Unknown terms", scope.share("unknown_terms_total", "term"), "percentunit", "{{term}}"),
        Panel("Share of texts that the reader reads", read, "percentunit", "read"),
        Panel("Dead-lettered share", dead, "percentunit", "{{cause}}"),
        Panel("Snapshots", scope.total("snapshot_info", "snapshot"), legend="{{snapshot}}"),
    ]


def _replay(replay: Scope) -> list[Panel]:
    def by_name(how: str, series: str) -> str:
        named = f"{series} * on (job, instance) group_left (replay) tailsieve_replay_worker_info"
        return f"{how} by (replay) {replay.of(named)}"

    left = by_name("sum", "tailsieve_replay_lag_records")
    size = by_name("max", "tailsieve_replay_range_offsets")
    speed = by_name("sum", "rate(tailsieve_replay_records_total[$__rate_interval])")
    return [
        Panel("Done", f"1 - {left} / {size}", "percentunit", "{{replay}}", "stat"),
        Panel("Time left, roughly", f"{left} / ({speed} > 0)", "s", "{{replay}}", "stat"),
        Panel("Offset resets", replay.total("offset_resets_total"), kind="stat"),
        Panel("Offsets left", replay.total("lag_records", "partition"), legend="{{partition}}"),
        Panel("Records", speed, "cps", "{{replay}}"),
        *_verdicts(replay),
    ]


def _panel(index: int, panel: Panel) -> dict[str, Any]:
    target = {
        "refId": "A",
        "datasource": _SOURCE,
        "expr": panel.query,
        "legendFormat": panel.legend,
        "format": "heatmap" if panel.kind == "heatmap" else "time_series",
        "instant": panel.kind == "stat",
        "range": panel.kind != "stat",
    }
    return {
        "id": index + 1,
        "type": panel.kind,
        "title": panel.title,
        "datasource": _SOURCE,
        "gridPos": {"x": index % 3 * 8, "y": index // 3 * 8, "w": 8, "h": 8},
        "fieldConfig": {"defaults": {"unit": panel.unit, "color": {"mode": "palette-classic"}}},
        "targets": [target],
    }


def _dashboard(name: str, scope: Scope, panels: list[Panel]) -> str:
    choice = {
        "name": scope.label,
        "type": "query",
        "datasource": _SOURCE,
        "query": f"label_values({scope.prefix}_worker_info, {scope.label})",
        "refresh": 2,
        "includeAll": True,
        "allValue": ".*",
    }
    board = {
        "uid": f"tailsieve-{name}",
        "title": f"Tailsieve: {name}",
        "tags": ["tailsieve"],
        "schemaVersion": 39,
        "refresh": "30s",
        "time": {"from": "now-6h", "to": "now"},
        "templating": {"list": [{"name": "datasource", "type": "datasource", "query": "prometheus"}, choice]},
        "panels": [_panel(index, panel) for index, panel in enumerate(panels)],
    }
    return json.dumps(board, indent=2) + "\n"


def dashboards() -> dict[str, str]:
    """Each file's name and text."""
    live, replay = Scope("tailsieve", "group"), Scope("tailsieve_replay", "replay")
    boards = [("on-call", live, _on_call), ("verdict-quality", live, _verdicts), ("replay", replay, _replay)]
    return {f"{name}.json": _dashboard(name, scope, panels(scope)) for name, scope, panels in boards}


if __name__ == "__main__":
    for file, text in dashboards().items():
        (FOLDER / file).write_text(text, encoding="utf-8")
