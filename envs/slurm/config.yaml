# snakemake --profile envs/slurm, after: pip install ".[slurm]"
executor: slurm
jobs: 100
local-cores: 4
# Each retry doubles a job's memory and time.
retries: 2
latency-wait: 60
rerun-incomplete: true
# default-resources:
#   slurm_account: my-account
#   slurm_partition: my-partition
