"""Checks and converts what users pass in: arrays, labels, parameters and thread counts."""
