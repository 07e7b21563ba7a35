from itertools import product

import numpy as np
import pytest

from crowdscribe.text.metrics.significance import Interval, paired_test, rate_interval


def test_a_sentence_error_rate_has_the_binomial_interval():
    interval = rate_interval([1] * 60 + [0] * 140, [1] * 200)
    # The 2.5% and 97.5% points of Binomial(200, 0.3) are 48 and 73.
    assert (interval.low, interval.high) == pytest.approx((48 / 200, 73 / 200), abs=0.0051)
    assert interval.estimate == 0.3


def test_the_interval_is_that_of_every_possible_resample():
    errors, totals = np.array([0, 1, 7, 2, 4, 3]), np.array([3, 9, 20, 5, 11, 16])
    resamples = np.array(list(product(range(6), repeat=6)))
    exact = np.percentile(errors[resamples].sum(1) / totals[resamples].sum(1), [2.5, 97.5])
    interval = rate_interval(errors.tolist(), totals.tolist())
    assert (interval.low, interval.high) == pytest.approx(exact, abs=0.005)


def test_the_p_value_is_that_of_every_possible_swap():
    ours, theirs = [1, 0, 2, 3, 0, 1, 4, 2, 2, 0], [3, 1, 2, 2, 2, 4, 5, 1, 4, 0]
    gaps = np.subtract(ours, theirs)
    exact = np.mean([abs(gaps @ signs) >= abs(gaps.sum()) for signs in product([-1, 1], repeat=10)])
    test = paired_test(ours, theirs, [10] * 10)
    assert test.p_value == pytest.approx(exact, abs=0.01)
    assert test.difference.low < test.difference.estimate == -0.09 < test.difference.high


def test_a_system_does_not_differ_from_itself():
    test = paired_test([1, 5, 2], [1, 5, 2], [9, 9, 9])
    assert (test.difference, test.p_value) == (Interval(0, 0, 0), 1)


def test_the_seed_decides_the_result_and_the_order_of_clips_does_not():
    errors, totals = list(range(30)), list(range(40, 100, 2))
    assert rate_interval(errors, totals, 1) == rate_interval(errors[::-1], totals[::-1], 1)
    assert rate_interval(errors, totals, 1) != rate_interval(errors, totals, 2)


def test_no_clips_and_empty_references_are_not_divided_by():
    assert rate_interval([], []) == Interval(0, 0, 0)
    assert rate_interval([2], [0]) == Interval(2, 2, 2)
