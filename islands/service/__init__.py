"""Jobs: their tasks, run folders, submission to a cluster, and metrics."""
