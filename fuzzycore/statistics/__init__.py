"""The statistics that judge predictions: intervals, calibration, thresholds and drift."""
