"""Where islands run: in the calling process, in its threads, or in Ray actors."""
