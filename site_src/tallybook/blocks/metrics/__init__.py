"""The `metrics` block."""
