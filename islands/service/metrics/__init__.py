"""The Prometheus metrics of runs."""
