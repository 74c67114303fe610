"""The study's figures and its LaTeX table, for print."""
