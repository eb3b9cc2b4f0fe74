import numpy as np
import pandas as pd
import pytest

from affetto.errors import SettingsError
from affetto.features.context import with_context


@pytest.mark.parametrize("length", [1, 3, 50])
def test_context_agrees_with_pandas(length):
    table = pd.DataFrame(np.random.default_rng(0).normal(size=(length, 2)))
    moving = table.rolling(4, min_periods=1).mean()
    recursive = table.ewm(alpha=0.3, adjust=False).mean()
    found = with_context(table.to_numpy(), steps=4, decay=0.7)
    np.testing.assert_allclose(found, np.hstack([table, moving, recursive]))


@pytest.mark.parametrize("option", [{"steps": 0}, {"decay": 1}])
def test_a_filter_that_cannot_work_is_refused(option):
    with pytest.raises(SettingsError, match=next(iter(option))):
        with_context(np.ones((5, 2)), **option)
