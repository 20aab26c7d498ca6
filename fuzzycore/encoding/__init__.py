"""The vector that encodes a rule model, and how it is repaired, varied, refined and decoded."""
