"""Writes docs/pictures/report.png: the report page of a built-in result, as Chromium shows it.

Run `python docs/pictures/make_report.py`. It needs what the browser tests need.
"""

import sys
import tempfile
from pathlib import Path

from PIL import Image

import humanoid_retarget as hr

HERE = Path(__file__).resolve().parent
FRAME = 142
WIDTH_PX = 1280
# Leaves out the charts, which are blank for a clean result, and the right side's rows.
CROP = """
#curve, #heat, #hint, details, .hr-note, .hr-card > table { display: none !important }
.hr-wide tbody tr:is(:nth-child(3), :nth-child(4), :nth-child(5), :nth-child(n + 14)) {
  display: none;
}
.page #scene { height: 340px }
.hr-wide table { width: 100% }
body.page { margin: 0; padding: 10px 16px; max-width: none }
"""


def main() -> None:
    sys.path.insert(0, str(HERE.parents[1] / "tests"))
    from support.browser import chromium, find, open_player, picture

    walk = hr.load("standard")
    with tempfile.TemporaryDirectory() as folder, chromium(WIDTH_PX, 1100) as browser:
        page = Path(folder) / "report.html"
        hr.view(walk, hr.retarget(walk, "smplx")).save(page)
        page.write_text(f"{page.read_text('utf-8')}<style>{CROP}</style>", "utf-8")
        open_player(browser, page)
        scrub = "arguments[0].value = arguments[1]; arguments[0].dispatchEvent(new Event('input'))"
        browser.execute_script(scrub, find(browser, "#time"), FRAME)
        image = Image.fromarray(picture(find(browser, "body")).astype("uint8"))
    image.save(HERE / "report.png", optimize=True)


if __name__ == "__main__":
    main()
