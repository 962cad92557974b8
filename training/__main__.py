"""Rebuilds all shipped weights: `python -m training`. The tagger has a core of its own."""

from concurrent.futures import ProcessPoolExecutor

from training import reader, rows
from training.tagger import fillers, fitting

if __name__ == "__main__":
    with ProcessPoolExecutor(1) as pool:
        tagger = pool.submit(fitting.main)
        fillers.main()
        reader.main()
        rows.main()
        tagger.result()
