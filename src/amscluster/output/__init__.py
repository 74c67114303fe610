"""Writing results safely."""
