"""The names of operators, defuzzifiers and membership functions in .fis files, with ours for each."""

from typing import Any

T_NORMS: dict[str, Any] = {
    "min": "minimum", "prod": "product", "algebraic_product": "product",
    "bounded_difference": "bounded difference", "drastic_product": "drastic product",
    "einstein_product": "einstein product", "hamacher_product": "hamacher product",
    "nilpotent_minimum": "nilpotent minimum",
}  # fmt: skip
S_NORMS: dict[str, Any] = {
    "max": "maximum", "sum": "sum", "probor": "probabilistic sum", "algebraic_sum": "probabilistic sum",
    "bounded_sum": "bounded sum", "drastic_sum": "drastic sum", "einstein_sum": "einstein sum",
    "hamacher_sum": "hamacher sum", "nilpotent_maximum": "nilpotent maximum",
    "normalized_sum": "bounded sum", "UnboundedSum": "sum",
}  # fmt: skip
DEFUZZIFIERS: dict[str, Any] = {
    "centroid": "centroid", "bisector": "bisector", "wtaver": "weighted average", "wtsum": "weighted sum",
    "som": "smallest of maximum", "mom": "mean of maximum", "lom": "largest of maximum",
    "centroid_integral": "centroid",
}  # fmt: skip
# MATLAB's shapes, each with our name and the position of each of our parameters among the file's.
MATLAB_SHAPES: dict[str, tuple[str, tuple[int, ...]]] = {
    "trimf": ("triangle", (0, 1, 2)), "trapmf": ("trapezoid", (0, 1, 2, 3)), "gaussmf": ("gaussian", (1, 0)),
    "gauss2mf": ("two gaussians", (1, 0, 3, 2)), "gbellmf": ("bell", (2, 0, 1)), "sigmf": ("sigmoid", (1, 0)),
    "dsigmf": ("sigmoid difference", (1, 0, 3, 2)), "psigmf": ("sigmoid product", (1, 0, 3, 2)),
    "smf": ("s", (0, 1)), "zmf": ("z", (0, 1)), "pimf": ("pi", (0, 1, 2, 3)), "constant": ("constant", (0,)),
}  # fmt: skip
# All shapes that are read. Only MATLAB_SHAPES are written.
SHAPES = MATLAB_SHAPES | {
    "linsmf": ("rising", (0, 1)), "linzmf": ("falling", (0, 1)), "rampmf": ("ramp", (0, 1)),
    "rectmf": ("rectangle", (0, 1)), "binarymf": ("step", (0, 1)), "concavemf": ("concave", (0, 1)),
    "cosinemf": ("cosine", (0, 1)), "spikemf": ("spike", (0, 1)), "discretemf": ("points", ()),
    "linear": ("linear", ()), "function": ("formula", ()),
}  # fmt: skip
