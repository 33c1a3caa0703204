"""The reader and the writer on confluent-kafka. Topics, recovery and identity are the Kafka transport's."""
