import pytest

import humanoid_retarget as hr
from humanoid_retarget.cli import main
from humanoid_retarget.dataset.failures import problem_of
from support.datasets import TARGET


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


def test_the_commands_summary_names_the_flag_of_a_failures_keyword(data, out, capsys):
    (data / "up=.bvh").write_bytes(b"")
    words = [data / "a.bvh", data / "up=.bvh", "--to", TARGET, "-o", out, "--reference", 9999]
    assert main(["convert", *map(str, words)]) == 1
    printed = capsys.readouterr().out
    assert printed.count("On the command line") == printed.count("--reference") == 1
