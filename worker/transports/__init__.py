"""Where batches come from and go to: Kafka, or files."""
