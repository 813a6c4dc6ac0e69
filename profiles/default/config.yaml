__use_yte__: true
__definitions__:
  - from snakemake_interface_logger_plugins.registry import LoggerPluginRegistry
# The progress bar. Snakemake would refuse a logger that is not installed, and a clone runs without being installed.
?if LoggerPluginRegistry().is_installed("learnable"):
  logger: [learnable]
# The workflow takes its own lock, which dies with its process. Snakemake's outlives a `kill -9`.
nolock: true
rerun-incomplete: true
# Each job's key covers the code it uses. The `code` trigger would add its script's mtime.
rerun-triggers: [mtime, params, input, software-env]
# Jobs are alike, so the solver of the default scheduler costs time and gains nothing.
scheduler: greedy
