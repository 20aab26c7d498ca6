"""Islands in Ray actors."""
