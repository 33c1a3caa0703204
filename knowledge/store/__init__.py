"""The snapshot store: a folder of immutable, checksummed versions and a pointer to the active one."""

from tailsieve.knowledge.store.draft import Draft, Published
from tailsieve.knowledge.store.layout import Version, active_id, locate
from tailsieve.knowledge.store.manifest import FORMAT, Manifest, Provenance
from tailsieve.knowledge.store.sections import Arrays, RecordTable, flatten
from tailsieve.knowledge.store.snapshot import Snapshot
from tailsieve.knowledge.store.versions import Listed, activate, copy, list_versions, prune, verify

__all__ = [
    "FORMAT",
    "Arrays",
    "Draft",
    "Listed",
    "Manifest",
    "Provenance",
    "Published",
    "RecordTable",
    "Snapshot",
    "Version",
    "activate",
    "active_id",
    "copy",
    "flatten",
    "list_versions",
    "locate",
    "prune",
    "verify",
]
