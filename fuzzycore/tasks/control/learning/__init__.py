"""Learning a controller's rules. Each rule adds an amount to every command, times its firing strength."""
