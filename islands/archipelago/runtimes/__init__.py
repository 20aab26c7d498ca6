"""Where islands run: in the calling process, or in Ray actors."""
