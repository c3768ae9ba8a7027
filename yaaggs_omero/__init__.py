"""Grades prostate biopsy scans, and writes the results to OMERO and QuPath. For research use only."""

__version__ = "0.1.0"
