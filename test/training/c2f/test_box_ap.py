import numpy as np
import pytest

from training.c2f.box_ap import box_ap

TRUE = np.array([[0.0, 0, 10, 10]])


def test_a_loose_box_counts_at_an_overlap_of_a_half_but_not_of_three_quarters():
    found = [np.array([[0.0, 0, 10, 6, 0.9]])]
    assert (box_ap(found, [TRUE], 0.5), box_ap(found, [TRUE], 0.75)) == (1, 0)


def test_a_second_box_on_one_windshield_is_false_and_a_missed_one_costs_recall():
    twice = np.array([[0.0, 0, 10, 10, 0.8], [0, 0, 10, 9, 0.9]])
    found = [twice, np.array([[0.0, 0, 10, 10, 0.7]]), np.zeros((0, 5))]
    # Of the 101 recall levels, 34 have precision 1, 33 have 2/3, and the rest are never reached.
    assert box_ap(found, [TRUE] * 3, 0.5) == pytest.approx((34 + 33 * 2 / 3) / 101)
