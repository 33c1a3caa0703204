"""A bounded, resumable backfill."""
