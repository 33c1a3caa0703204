"""The snapshot's format: its arrays, the relations' schema, the known facts and the classifiers."""
