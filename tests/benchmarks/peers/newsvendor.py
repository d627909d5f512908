"""The best stock for a Poisson demand whose rate is on a grid, and what one more day's demand is worth."""

import numpy as np
from scipy import stats

rates, demands, stocks = np.linspace(0.1, 30, 300), np.arange(100)[:, None], np.arange(41)[:, None]
belief = stats.poisson.pmf([[12], [9], [15], [11]], rates).prod(0)
belief /= belief.sum()
chances = stats.poisson.pmf(demands, rates)
payoffs = (5 * np.minimum(stocks, demands.T) - 2 * stocks) @ chances
print("best_option", (payoffs @ belief).argmax())
print("value_of(demand)", (chances * belief @ payoffs.T).max(1).sum() - (payoffs @ belief).max())
