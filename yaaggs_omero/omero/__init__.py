"""Everything that speaks to an OMERO server. The only importer of omero-py."""
