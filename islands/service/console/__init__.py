"""What a process prints, and how it ends. The command line and a cluster job's entry point share it."""
