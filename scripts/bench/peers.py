"""The benchmark's contenders from PyPI: python peers.py FOLDER

The driver sends a call on each line of standard input. src/protocol.ts describes the calls.
"""

import json
import sys
import time
from pathlib import Path
from typing import Any

import hnswlib
import numpy as np
import tantivy

TOP = 10
Json = dict[str, Any]


class Tantivy:
    """It has no call for many queries, so each costs two calls from Python. No document is read."""

    FIELDS = ["title", "body"]

    def __init__(self, setup: Json) -> None:
        schema = tantivy.SchemaBuilder()
        for name in self.FIELDS:
            schema.add_text_field(name, index_option="freq")
        self.index = tantivy.Index(schema.build())

    def build(self, docs: list[Json], folder: Path) -> None:
        # One thread with room for everything writes one segment, whose numbers are the documents' places.
        writer = self.index.writer(heap_size=1_000_000_000, num_threads=1)
        for doc in docs:
            writer.add_document(tantivy.Document(title=doc["title"], body=doc["body"]))
        writer.commit()
        writer.wait_merging_threads()
        self.index.reload()
        self.searcher = self.index.searcher()

    def pose(self, queries: list[Json]) -> None:
        self.texts = [query["text"] for query in queries]

    def search(self) -> None:
        parse, search, fields = self.index.parse_query, self.searcher.search, self.FIELDS
        self.results = [search(parse(text, fields), TOP, False) for text in self.texts]  # no count, so it may skip

    def found(self) -> list[list[int]]:
        return [[address.doc for _, address in result.hits] for result in self.results]

    def tune(self, setup: Json) -> None:
        raise ValueError("tantivy has no graph.")


class Hnswlib:
    """All documents, and all queries, go in one call, so Python adds nothing to each."""

    def __init__(self, setup: Json) -> None:
        self.index = hnswlib.Index("cosine", setup["dimensions"])
        self.index.set_num_threads(1)
        self.graph = setup["graph"]

    def build(self, docs: list[Json], folder: Path) -> None:
        self.index.init_index(len(docs), M=self.graph["m"], ef_construction=self.graph["efConstruction"])
        self.index.add_items(np.memmap(folder / "vectors.f32", "<f4", "r").reshape(len(docs), -1))

    def pose(self, queries: list[Json]) -> None:
        self.vectors = np.array([query["vector"] for query in queries], np.float32)

    def search(self) -> None:
        self.labels, _ = self.index.knn_query(self.vectors, TOP)

    def found(self) -> list[list[int]]:
        return list(self.labels.tolist())

    def tune(self, setup: Json) -> None:
        self.index.set_ef(setup["efSearch"])


def since(started: float) -> float:
    return 1000 * (time.perf_counter() - started)


class Worker:
    def __init__(self, folder: Path) -> None:
        self.folder = folder

    def start(self, setup: Json) -> float:
        started = time.perf_counter()
        self.engine = Tantivy(setup) if setup["library"] == "tantivy" else Hnswlib(setup)
        return since(started)

    def load(self) -> None:
        self.docs = json.loads((self.folder / "docs.json").read_bytes())

    def pose(self, queries: list[Json]) -> None:
        self.engine.pose(queries)

    def build(self) -> float:
        started = time.perf_counter()
        self.engine.build(self.docs, self.folder)
        self.engine.search()
        elapsed = since(started)
        del self.docs
        return elapsed

    def tune(self, setup: Json) -> None:
        self.engine.tune(setup)

    def ask(self, at_least: float) -> Json:
        started, passes = time.perf_counter(), 0
        while passes == 0 or since(started) < at_least:
            self.engine.search()
            passes += 1
        elapsed = since(started)
        answers = [{"ids": list(map(str, ids))} for ids in self.engine.found()]
        return {"time": elapsed, "passes": passes, "answers": answers}


def main(folder: Path) -> None:
    worker = Worker(folder)
    for line in sys.stdin:
        call = json.loads(line)
        result = getattr(worker, call["name"])(*([call["argument"]] if "argument" in call else []))
        print(json.dumps({"result": result, "cpuTime": 1000 * time.process_time()}), flush=True)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
