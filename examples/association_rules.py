"""Which goods sell together, and in what quantities? Two patterns are hidden in these made-up baskets."""

import numpy as np

from islands import FuzzyRuleMiner

rng = np.random.default_rng(0)
goods = ["apples", "beer", "bread", "butter", "crisps", "eggs", "flour", "jam", "milk", "rice", "soap", "tea"]
baskets = [{good: int(rng.integers(1, 9)) for good in goods if rng.random() < 0.25} for _ in range(3000)]
for basket in baskets:
    if basket.get("beer", 0) >= 6 and rng.random() < 0.8:
        basket["crisps"] = int(rng.integers(1, 9))
    if "bread" in basket and "jam" in basket and rng.random() < 0.9:
        basket["butter"] = int(rng.integers(1, 9))

miner = FuzzyRuleMiner(baskets=True, max_rules=8, random_state=0).fit(baskets)
for rule, figures in zip(miner.front_, miner.rules_.iter_rows(named=True), strict=True):
    print(f"{rule.words}: confidence {figures['confidence']:.2f}, lift {figures['lift']:.1f}")

print(
    "How far a new basket meets each rule:", miner.transform([{"beer": 7, "bread": 1, "jam": 2}])[0].round(2)
)
