import pytest

import humanoid_retarget as hr
from humanoid_retarget.dataset.failures import problem_of


@pytest.mark.parametrize(
    ("place", "text"),
    [
        ("/d/a.amc, line 3", "/d/a.amc, line 3: bad a.amc."),
        ("/d/a.asf", "/d/a.amc: /d/a.asf: bad a.amc."),
        (None, "/d/a.amc: bad a.amc."),
    ],
)
def test_a_failure_opens_with_its_source_whatever_the_sentence_mentions(place, text):
    error = hr.FormatError("bad a.amc.", place=place, keywords=["skeleton"])
    assert problem_of(error, "/d/a.amc") == ("format", text, ("skeleton",))
