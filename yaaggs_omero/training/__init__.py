"""From labelled slides to a model folder."""
