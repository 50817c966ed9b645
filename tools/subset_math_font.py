"""Write the site's maths font, as a subset of STIX Two Math (SIL Open Font License 1.1).

Usage: python tools/subset_math_font.py STIXTwoMath-Regular.ttf

The full font is at https://github.com/stipub/stixfonts. Run this again only to add characters.
"""

import sys
from pathlib import Path

from fontTools import subset

OUTPUT_PATH = Path(__file__).parents[1] / "slrhelpers/authoring/site/assets/math.woff"
# Latin, accents, Greek, punctuation, arrows, common operators, and the italic letters.
UNICODE_RANGES = (
    "20-7e,a0-b7,d7,f7,2c6-2dc,300-308,391-3f5,2016-2044,210e,2190-2194,21d2,21d4,2202-222b,"
    "223c,2248,2260-2265,22c5,22ef,23de,23df,1d434-1d467,1d6e2-1d71b"
)
LICENSE_NAME_IDS = [0, 13, 14]  # the font's copyright, licence and licence URL


def main(font_path: str) -> None:
    options = subset.Options(
        flavor="woff", hinting=False, layout_features=[], name_IDs=LICENSE_NAME_IDS
    )
    font = subset.load_font(font_path, options)
    subsetter = subset.Subsetter(options)
    subsetter.populate(unicodes=subset.parse_unicodes(UNICODE_RANGES))
    subsetter.subset(font)
    subset.save_font(font, str(OUTPUT_PATH), options)


if __name__ == "__main__":
    main(*sys.argv[1:])
