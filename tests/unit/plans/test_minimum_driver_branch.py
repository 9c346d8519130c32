"""A card that was released later than its family needs a later driver branch."""


def test_a_b300_needs_a_later_branch_than_a_b200(plan):
    b200, b300 = (plan(card, driver="570.124.06", stack=["torch"]) for card in ("10de:2901", "10de:3182"))

    assert "too old" not in str(b200)
    assert "which needs 580 or newer" in str(b300)
