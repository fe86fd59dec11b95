"""The `details`, `note`, `takeaway`, `limits` and `practice` blocks."""
