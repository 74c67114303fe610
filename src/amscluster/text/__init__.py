"""From text to term matrices."""
