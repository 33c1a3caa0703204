"""The loop, and what one batch goes through in it."""
