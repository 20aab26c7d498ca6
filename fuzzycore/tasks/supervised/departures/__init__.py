"""The last step of a search: state each model's rules as departures from the typical row, and add their evidence."""
