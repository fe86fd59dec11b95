"""The `grid` block."""
