from hypothesis import given
from hypothesis import strategies as st

from core.spans import difference, mask_of, spans_of, union

ranges = st.lists(st.tuples(st.integers(0, 40), st.integers(0, 8)).map(lambda r: (r[0], sum(r))))


@given(ranges, ranges)
def test_union_and_difference_equal_those_of_masks(some, others):
    one, other = mask_of(some, 50), mask_of(others, 50)
    assert union(some) == spans_of(one)
    assert difference(union(some), union(others)) == spans_of(one & ~other)
