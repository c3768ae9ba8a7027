"""How well a model agrees with labelled slides."""
