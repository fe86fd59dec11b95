"""The `pairs` block."""
