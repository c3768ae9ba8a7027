"""From a scan to its tissue and patches. Training and grading share this one path."""
