"""The `calibration` block."""
