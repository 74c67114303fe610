"""Reading files of rows or records as raw tables with named columns."""
