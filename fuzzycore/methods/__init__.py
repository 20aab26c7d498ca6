"""The named methods of the literature, as short recipes over shared parts."""
