"""The `chart` block."""
