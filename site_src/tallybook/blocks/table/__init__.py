"""The `table` block."""
