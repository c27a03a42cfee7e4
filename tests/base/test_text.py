import pytest

from humanoid_retarget.base.text import decode


@pytest.mark.parametrize("name", ["J_Bip_左", "°±§", "🦴", "é"])
def test_valid_utf8_is_never_taken_for_a_legacy_encoding(name):
    text = "".join(f"JOINT {name}{bone}\n" for bone in ("Hips", "Spine", "LeftUpLeg") * 9)
    assert decode(text.encode(), "a.bvh") == (text, None)


@pytest.mark.parametrize("marked", ["utf-8-sig", "utf-16", "utf-32"])
def test_a_byte_order_mark_overrules_the_named_encoding(marked):
    assert decode("Hüfte".encode(marked), "a.bvh", "cp932") == ("Hüfte", None)


def test_the_named_encoding_overrules_bytes_that_happen_to_be_utf8():
    assert decode("头".encode("gb2312"), "a.bvh", "gb2312") == ("头", None)
