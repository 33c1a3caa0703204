"""Follows a store's active version while the worker runs."""

import logging
import threading
from pathlib import Path

from tailsieve.knowledge import Validator
from tailsieve.knowledge.store import Version, active_id, locate
from tailsieve.worker.stream.metrics import Metrics

log = logging.getLogger(__name__)

POLL_SECONDS = 1.0


class FollowedSnapshot:
    """Holds a validator that a background thread replaces."""

    def __init__(self, ref: str, metrics: Metrics, *, abstain: bool) -> None:
        version = locate(ref)
        self._store, self._metrics, self._abstain = version.store, metrics, abstain
        self._refused: object = None
        self._closed = threading.Event()
        self._adopt(version)
        if Path(ref) == version.store:  # `STORE@ID` stays on its version.
            threading.Thread(target=self._follow, name="snapshots", daemon=True).start()

    @property
    def snapshot_id(self) -> str:
        return self._validator.snapshot_id

    def validator(self) -> Validator:
        return self._validator

    def close(self) -> None:
        self._closed.set()

    def _adopt(self, version: Version) -> None:
        validator = Validator.open(f"{version.store}@{version.id}", abstain=self._abstain)
        validator.warm()
        self._validator = validator
        self._metrics.set_snapshot(validator.snapshot_id, validator.snapshot.manifest.created.timestamp())

    def _follow(self) -> None:
        while not self._closed.wait(POLL_SECONDS):
            self.refresh()

    def refresh(self) -> None:
        """Swap to the active version if it is new and sound.

        A refused one is tried again when its files change.
        """
        state: object = "unreadable pointer"
        try:
            wanted = active_id(self._store)
            if wanted is None or wanted == self.snapshot_id:
                self._refused = None
                self._metrics.set_snapshot_refused(False)
                return
            version = Version(self._store, wanted)
            state = (
                wanted,
                sorted(
                    (file.name, file.stat().st_size, file.stat().st_ctime_ns)
                    for file in version.folder.glob("*")
                ),
            )
            if state != self._refused:
                previous = self.snapshot_id
                self._adopt(version)
                self._metrics.set_snapshot_refused(False)
                log.info("Swapped snapshots", extra={"snapshot": wanted, "previous": previous})
        except Exception as error:  # Whatever is wrong with the new version, the old one keeps serving.
            if state != self._refused:
                self._refused = state
                self._metrics.set_snapshot_refused(True)
                log.error("Refused the active snapshot: %s", error, extra={"snapshot": self.snapshot_id})
