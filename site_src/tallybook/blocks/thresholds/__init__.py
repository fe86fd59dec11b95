"""The `rule` and `sweep` blocks."""
