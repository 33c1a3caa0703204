"""Apache Kafka. Topics, groups and recovery are common; each client has a reader and a writer."""
