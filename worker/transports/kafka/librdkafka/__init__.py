"""The reader and the writer on confluent-kafka."""
