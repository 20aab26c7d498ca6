pytest_plugins = [f"{name}_fixtures" for name in ("command", "control", "mining", "model", "run", "table")]
