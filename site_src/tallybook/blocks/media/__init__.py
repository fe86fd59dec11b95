"""The `file` and `video` blocks."""
