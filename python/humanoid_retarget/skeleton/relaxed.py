"""The curl of a hand that hangs loose: degrees at each digit's three joints, from the knuckle."""

RELAXED_CURL_DEG = {
    "thumb": (5, 10, 15),
    "index": (15, 25, 12),
    "middle": (20, 32, 15),
    "ring": (24, 36, 17),
    "pinky": (28, 38, 18),
}
RELAXED_SPLAY = 0.4  # the share of a finger's spread from the hand's axis that remains
