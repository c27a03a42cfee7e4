"""What a Report gives out, and the summaries of rigs, clips and retargeters."""

import io
import json
import pickle
import sys
from html.parser import HTMLParser

import numpy as np
import pytest

import humanoid_retarget as hr
from support.corpus import corpus_clip, need_module
from support.faults import bent, renamed, repeated, walk_pair

HOSTILE = "</script><b id=\"x\">$\\frac{$ & 'q'<!--"


class Parsed(HTMLParser):
    def __init__(self, markup):
        super().__init__()
        self.text, self.ids = "", []
        self.feed(markup)

    def handle_starttag(self, tag, attributes):
        self.ids += [value for key, value in attributes if key == "id"]

    def handle_data(self, data):
        self.text += data


@pytest.fixture
def report():
    source, result = walk_pair()
    return hr.evaluate(source, bent(result, "left_lower_arm", "left_hand", slice(40, 60), 20))


@pytest.fixture
def pyplot():
    need_module("matplotlib")
    from matplotlib import pyplot

    pyplot.switch_backend("agg")
    yield pyplot
    pyplot.close("all")


def test_the_dictionary_is_json_and_has_the_arrays_statistics(report):
    facts = report.to_dict()
    assert json.loads(json.dumps(facts, allow_nan=False)) == facts
    for name in ("direction_error", "rotation_error", "position_error", "real_error"):
        for role, errors in getattr(report, name).items():
            expected = [errors.mean(), np.percentile(errors, 95), errors.max(), errors.argmax()]
            assert list(facts["roles"][role][name].values()) == pytest.approx(expected, abs=1e-4)
    assert facts["roles"]["left_lower_arm"]["target_bone"] == "left_elbow"
    assert facts["findings"][0]["spans"] == [[40, 60]]


def test_a_report_survives_pickling(report):
    assert pickle.loads(pickle.dumps(report)).to_dict() == report.to_dict()


def test_an_unknown_role_gets_a_suggestion(report):
    with pytest.raises(KeyError, match="Did you mean 'left_lower_arm'"):
        report.direction_error["left_lowerarm"]


def test_roles_that_were_not_transferred_are_listed_with_the_reason():
    source, _ = walk_pair()
    toeless = hr.load_rig("standard_body").with_roles({"left_toe": None})
    reasons = hr.evaluate(source, hr.retarget(source, toeless)).not_transferred
    assert reasons["left_toe"] == reasons["right_index_distal"] == "the target has no such bone"
    assert len(reasons) == 31
    report = hr.evaluate(source, hr.retarget(source, "smplx", fingers=False))
    assert set(report.not_transferred.values()) == {"left at rest"}
    assert "left_index_distal" not in report.direction_error
    body = hr.load("standard_body")
    reasons = hr.evaluate(body, hr.retarget(body, "smplx")).not_transferred
    assert set(reasons.values()) == {"the source has no such bone"}


def test_a_longer_spine_is_shared_out_and_not_lost():
    source = corpus_clip("bvh/mocopi_jump.bvh")
    report = hr.evaluate(source, hr.retarget(source, "standard_body"))
    assert "spine3" in source.rig.roles
    assert not report.not_transferred
    assert report.real_error["spine1"].max() < 0.05 < report.rotation_error["spine1"].max()


def test_the_table_has_a_row_for_each_role(report):
    need_module("pandas")
    table = report.to_pandas()
    assert list(table.index) == list(report.real_error)
    assert table.loc["left_lower_arm", "direction_error_p95"] == pytest.approx(20, abs=0.1)
    assert 40 <= table.loc["left_lower_arm", "real_error_worst_frame"] < 60


def test_the_plot_shows_the_fault(report, pyplot):
    heat, curves = report.plot().axes[:2]
    row = [label.get_text() for label in heat.get_yticklabels()].index("left_lower_arm")
    assert np.flatnonzero(heat.images[0].get_array()[row] > 10).tolist() == list(range(40, 60))
    assert [line.get_label() for line in curves.lines] == ["left_lower_arm"]
    (line,) = report.plot("head", error="position_error").axes[1].lines
    np.testing.assert_array_equal(line.get_ydata(), report.position_error["head"])
    with pytest.raises(hr.RetargetError, match="Did you mean 'rotation_error'"):
        report.plot(error="rotation")


def test_one_bad_frame_shows_in_the_plot_of_a_long_clip(pyplot):
    source, result = (repeated(clip, 3000) for clip in walk_pair())
    faulty = bent(result, "left_lower_arm", "left_hand", slice(2001, 2002), 25)
    heat = hr.evaluate(source, faulty).plot().axes[0]
    assert heat.images[0].get_array().max() == pytest.approx(25, abs=0.1)


@pytest.mark.parametrize(
    ("module", "method"), [("pandas", "to_pandas"), ("matplotlib.pyplot", "plot")]
)
def test_a_missing_extra_names_the_install_line(report, monkeypatch, module, method):
    monkeypatch.setitem(sys.modules, module, None)
    with pytest.raises(ImportError, match=r"\.\[viz\]"):
        getattr(report, method)()


def test_summaries_tell_the_main_facts(report):
    source, result = walk_pair()
    shown = [
        (report, ["left_lower_arm is off by up to 20°", "keeps its own anatomy", "Path drift"]),
        (result.rig, ["left_elbow", "up +y", "3 bones without a role"]),
        (result, ["241 frames at 30 fps (8.0 s)", "walk", "hip_scale"]),
        (result[:0], ["0 frames"]),
        (hr.Retargeter(source.rig, "smpl"), ["left_collar", "character_delta", "not transferred"]),
    ]
    for value, phrases in shown:
        text = Parsed(value._repr_html_()).text
        assert [phrase for phrase in phrases if phrase not in text] == []


@pytest.mark.filterwarnings("ignore::humanoid_retarget.RetargetWarning")
@pytest.mark.parametrize("bones", [1, 3])
def test_what_is_no_humanoid_still_has_a_summary(bones):
    rest = np.tile([0, 1, 0, 0, 0, 0, 1.0], (bones, 1))
    rig = hr.Rig(list("abc")[:bones], np.arange(bones) - 1, rest)
    assert "Not a humanoid" in rig._repr_html_()
    assert "1 frame at" in hr.Clip(rig, rest[None], 30)._repr_html_()


def test_html_in_names_stays_text():
    source = renamed(walk_pair()[0], HOSTILE)
    retargeter = hr.Retargeter(source.rig, "smplx")
    result = retargeter(source)
    result.info[HOSTILE] = HOSTILE
    for value in (source.rig, source, result, retargeter, hr.evaluate(source, result)):
        parsed = Parsed(value._repr_html_())
        assert HOSTILE in parsed.text
        assert parsed.ids == []


def test_dollar_signs_in_names_stay_text_in_the_plot(pyplot):
    figure = hr.evaluate(renamed(walk_pair()[0], HOSTILE), walk_pair()[1]).plot()
    figure.savefig(io.BytesIO())  # the maths parser would refuse this title
    assert HOSTILE in figure.axes[0].get_title("left")


def test_a_report_is_whole_after_its_clips_change_and_after_pickling():
    source = hr.load("standard").centered()
    result = hr.retarget(source, "smplx")
    expected, report = hr.evaluate(source, result).to_dict(), hr.evaluate(source, result)
    source.poses[:] = result.poses[:] = np.nan
    result.info["bent"].clear(), result.info["modes"].clear()
    assert pickle.loads(pickle.dumps(report)).to_dict() == expected
