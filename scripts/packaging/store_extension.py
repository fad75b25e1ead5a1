"""Packs the extension's folder for Edge Add-ons, which refuses a manifest that has a key."""

import json
import sys
from pathlib import Path
from zipfile import ZIP_DEFLATED, ZipFile


def pack(folder: Path, target: Path) -> None:
    manifest = json.loads((folder / "manifest.json").read_text(encoding="utf-8"))
    del manifest["key"]
    with ZipFile(target, "w", ZIP_DEFLATED) as archive:
        archive.writestr("manifest.json", json.dumps(manifest, indent=2))
        for file in sorted(folder.rglob("*")):
            if file.is_file() and file.name != "manifest.json":
                archive.write(file, file.relative_to(folder))


if __name__ == "__main__":
    pack(Path(sys.argv[1]), Path(sys.argv[2]))
