"""Fits the classifiers, with labels and without."""
