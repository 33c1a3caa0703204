"""The one scoring path: packed tables, features, the classifier and the `Validator`."""
