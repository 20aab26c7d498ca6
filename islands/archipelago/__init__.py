"""Islands, and the coordinator that merges what they find."""
