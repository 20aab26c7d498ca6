"""Jobs on a shared Ray cluster, through its Jobs API."""
