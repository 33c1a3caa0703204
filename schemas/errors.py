"""The one kind of error that users see."""


class TailsieveError(Exception):
    """A fault that the user can mend. Its message names the cause and the remedy."""
