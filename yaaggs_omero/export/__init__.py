"""A result as files: GeoJSON, a picture and a table."""
