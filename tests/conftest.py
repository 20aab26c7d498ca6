pytest_plugins = [
    f"{name}_fixtures" for name in ("browser", "command", "control", "mining", "model", "run", "table")
]
