"""Fits the weights that ship with the package: `make fit DATA=FOLDER`."""
