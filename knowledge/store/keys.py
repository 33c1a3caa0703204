"""The keys of `knowledge.lmdb`. A prefix keeps arrays, their shapes and each table apart."""

MAX_KEY_BYTES = 511  # LMDB's own limit, prefix included


def array_key(name: str) -> bytes:
    return b"a" + name.encode()


def shape_key(name: str) -> bytes:
    return b"d" + name.encode()


def table_prefix(table: str) -> bytes:
    return b"r" + table.encode() + b"\0"
