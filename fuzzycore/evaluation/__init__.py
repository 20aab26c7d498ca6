"""Score a model on a table, batch by batch: measures with intervals, calibration, thresholds, groups and drift."""
