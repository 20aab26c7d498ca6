"""From a file in any format to its header and cells."""
