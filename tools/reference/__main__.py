"""Writes the generated pages, and the files of the site that a clone is. Usage: python -m tools.reference"""

from labrig.site.scaffold import site_files
from tools.reference import ROOT, pages

for name, text in (site_files(ROOT) | pages()).items():
    (ROOT / name).write_text(text, "utf-8")
