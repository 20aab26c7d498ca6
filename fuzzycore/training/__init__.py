"""The numerical core of learning: losses, the compiled forward pass and gradient, and quasi-Newton descent."""
