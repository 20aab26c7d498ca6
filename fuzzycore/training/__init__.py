"""The fast path of training: loss, gradient and refinement in float32, over fixed blocks of rows."""
