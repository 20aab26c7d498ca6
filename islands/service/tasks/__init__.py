"""From a job to its task. The catalogue lists them."""
