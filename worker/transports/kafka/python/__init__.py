"""The reader and the writer on kafka-python, which move whole record batches."""
