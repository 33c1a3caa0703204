"""Fits classifiers, with labels and without."""
