"""Text as units, and patterns over them."""
