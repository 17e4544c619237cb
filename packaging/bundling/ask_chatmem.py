"""Run by the bundle's own Python, so the bundle gets exactly what its chatmem will look for."""

import json
import sys
from pathlib import Path

from chatmem.host import bundle
from chatmem.host.postgres import cluster, pins
from chatmem.host.postgres.downloading import download
from chatmem.index.model_files import ModelFiles

if __name__ == "__main__":
    model = ModelFiles(Path(sys.argv[1]))
    model.download()
    major = cluster.NEW_CLUSTER_MAJOR
    folders = model.folder, bundle.models_folder(), bundle.postgres_folder(major)
    pinned = download(pins.pinned(major), Path(sys.argv[2]), lambda *_: None)
    print(json.dumps([list(map(str, pinned)), pins.specifications(major), *map(str, folders)]))
