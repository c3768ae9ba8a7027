"""Slide labels, and the tables that hold them."""
