"""What Prometheus sees of searches."""
