"""Awkward numbers and words, and choices among them."""

# ruff: noqa: SIM905
import random

PLAIN = ["0", "1", "2", "3", "1/2", "0.3", "5", "10", "0.9", "1.5", "25%", "1/3", "-1", "4"]
# Each can be read, so it reaches the arithmetic.
EXTREMES = [
    *"0 0 -1 -2.5 0.5 1 -0.0 170 171 710 -746 1000 1000000 2147483648 9007199254740993 9223372036854775808".split(),
    *"1e-9 1e9 1e15 1e16 -1e15 1e-17 1e30 1e-30 1e149 1e-149 -1e149 1e155 1e300 1e308 -1e308 1e309 1e400".split(),
    *"-1e400 1e-308 5e-324 1e-400 1e3999 1e-3999 inf -inf 999999999999999 0.9999999999999999999".split(),
    *"1.0000000000000001 pi 2^0.5 10^400 2^-1100 exp(1000) exp(-1000) log(0) sqrt(-1)".split(),
]
NUMBERS = [
    *EXTREMES,
    *"-0 100% 0% 101% 3:1 0:0 1:0 1/0 0/0 0,5 1,000 1.000 1.234,5 1_000 010 .5 5. +3 1e 1e+ 0x10 1e4001".split(),
    *"1e99999999999999999999 0e99999 nan .inf ² ½ ٣ １２ ① −1 ∞ 1e٣ ٣.٥ 1²".split(),
    *["1 000", "9" * 400, "9" * 4001, "0." + "0" * 400 + "1", "1/" + "7" * 350],
]
WORDS = [
    *"rest yes no true false null NA ? ~ not next and or if else step hypothesis outcome option times note new".split(),
    *"likelihood log_likelihood file where values prior for range formula level plugin map e x sum Normal P".split(),
    *"Total Mean All é ß İ ǅ ﬁ 日本 🎲 a\u0301 \u200b \u202e \ufeff \u2028 \x85 \x1b[31m \x00 \x0c \udcff".split(" "),
    *r"\ud800 \0 \n \x1c [b] {} [] () <<  * - = , : # ' ` \ % $ | & _ a=b a,b a*2 a:b 1..2 >1".split(),
    *["", " ", "two words", '"', "w" * 300],
]
DATES = [
    *"2020-03-01 2024-02-29 2023-02-29 0000-00-00 0001-01-01 9999-12-31 2020-13-01 01/02/2024 13/02/2024".split(),
    *"2/30/2024 1.2.2024 20200301 2020-W10-1 12:30 25:61 2020-03-01T24:00 0001-01-01T00:00+23:59 ٢٠٢٠-٠٣-٠١".split(),
    *["2020-03-01 12:30", "2020-03-01T23:59:60Z", "3/14/2020 1:05 PM", "1 March 2020"],
]


class Dice(random.Random):
    """`wildness` is the chance that a choice which could be sound is not. Each input draws its own, since one that
    is wrong everywhere never gets past the first check."""

    wildness = 0.05
    extremity = 0.0  # the chance that a number is extreme

    def chance(self, probability):
        return self.random() < probability

    def is_wild(self):
        return self.chance(self.wildness)

    def one(self, *choices):
        return self.choice(choices)

    def some(self, choices, least, most):
        return self.sample(list(choices), min(len(choices), self.randint(least, most)))

    def odd(self):
        return self.choice(self.one(NUMBERS, NUMBERS, NUMBERS, WORDS, WORDS, PLAIN, DATES))

    def usually(self, *choices):
        return self.odd() if self.is_wild() or not choices else self.choice(choices)

    def number(self, *sound):
        return self.choice(NUMBERS if self.is_wild() else EXTREMES if self.chance(self.extremity) else sound or PLAIN)
