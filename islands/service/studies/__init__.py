"""Studies: one job that makes a run for each combination of the values in a job file's `[sweep]`."""
