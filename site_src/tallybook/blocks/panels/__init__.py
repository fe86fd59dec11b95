"""The `panels` block."""
