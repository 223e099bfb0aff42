import re

import pytest

from forebear.formats import numbers


@pytest.mark.parametrize(
    ("text", "values"),
    [
        ("zero, seven, seventeen and seventy", [0, 7, 17, 70]),
        ("Twenty-Five or twenty five", [25, 25]),
        ("one hundred and five", [105]),
        ("two hundred thousand three hundred and forty-one", [200_341]),
        ("between one hundred and two hundred", [100, 200]),
        ("between two thousand and twenty five thousand", [2000, 25_000]),
        ("a tense weight", []),
    ],
)
def test_spelled_numbers(text, values):
    assert [numbers.value(each) for each in re.findall(rf"(?i)\b{numbers.SPELLED}", text)] == values
