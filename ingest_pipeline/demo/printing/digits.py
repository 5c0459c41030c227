"""The smallest way to falsify an amount."""

import random


def one_digit_changed(minor: int, chance: random.Random) -> int:
    digits = str(abs(minor))
    place = chance.randrange(len(digits))
    digit = chance.choice([d for d in "0123456789"[place == 0 :] if d != digits[place]])
    return int(digits[:place] + digit + digits[place + 1 :]) * (-1 if minor < 0 else 1)
