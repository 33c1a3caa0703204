"""A worker as a service: its snapshot, probes, logs, shutdown and supervisor."""
