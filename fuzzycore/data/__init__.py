"""From files and frames to variables and their values."""
