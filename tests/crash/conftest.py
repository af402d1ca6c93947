import pytest

# So that a failure there shows what differs.
pytest.register_assert_rewrite("tests.crash.model", "tests.crash.telling")
