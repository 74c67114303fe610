"""The Snakemake workflow's config, plan, stores and steps."""
