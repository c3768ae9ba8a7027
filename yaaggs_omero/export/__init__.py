"""Turning results and cases into the content of files: GeoJSON, pictures, tables and pages."""
