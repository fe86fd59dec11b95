"""The `tree` block."""
